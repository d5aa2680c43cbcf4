"""Reviews' stored vectors. Each is made once, and only those of one encoder ever meet."""

from collections.abc import Callable, Sequence

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ...common.arrays import Matrix
from ..tables import ReviewRow, VectorRow
lazy from ..encoders.loaded import registered_encoder


def review_vectors(db: Session, encoder: str, reviews: Sequence[ReviewRow]) -> Matrix:
    """In a worker: a row for each review. Missing ones are made, and kept if the review is unchanged."""
    theirs = (VectorRow.encoder == encoder, VectorRow.review.in_(review.number for review in reviews))
    stored = db.execute(select(VectorRow.review, func.halfvec_send(VectorRow.vector)).where(*theirs))
    vectors = {number: np.frombuffer(packed, ">f2", offset=4) for number, packed in stored}
    if new := {review.number: review.words for review in reviews if review.number not in vectors}:
        vectors |= zip(
            new, registered_encoder(encoder).encode(list(new.values())).astype(np.float16), strict=True
        )
        now = select(ReviewRow).where(ReviewRow.number.in_(new)).with_for_update(read=True, skip_locked=True)
        rows = [
            {"review": review.number, "encoder": encoder, "vector": vectors[review.number]}
            for review in db.scalars(now.execution_options(populate_existing=True))
            if review.words == new[review.number]
        ]
        if rows:
            db.execute(insert(VectorRow).on_conflict_do_nothing(), rows)
    return np.array([vectors[review.number] for review in reviews], np.float32)


def stored_embedding(db: Session, reviews: Sequence[ReviewRow]) -> Callable[[str, Sequence[str]], Matrix]:
    """Finds an encoder's vectors for the words of any of these reviews."""
    by_words = {review.words: review for review in reviews}
    return lambda encoder, texts: review_vectors(db, encoder, [by_words[text] for text in texts])
