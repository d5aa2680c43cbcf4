"""The jobs that find topics. Nearly all their time goes on vectors, so those are kept as they are made."""

import json
from collections.abc import Callable, Sequence
from itertools import batched
from typing import Any

import numpy as np
from sqlalchemy import select

from ...common.batches import by_size
from ...common.job_runner import Run
from ...common.stored_files import get_file, put_part
from ...common.versions import VersionRow
from ..encoders.choice import review_encoder, title
from ..reviews.vectors import review_vectors
from ..reviews.waiting import lacks_vector
from ..tables import ReviewRow
from .quotes import hold_quotes
from .stored import embedded, review_topics
lazy from ..encoders.loaded import registered_encoder
lazy from .clusters import find_topics

PART_CHARACTERS = 100_000
REVIEWS_A_PART = 64


def topics_of_texts(run: Run) -> dict[str, Any]:
    db, job = run.db, run.job
    texts = [text.replace("\0", " ") for text in json.loads(job.file or b"")]  # JSONB cannot hold NUL.
    # In one order, so that not even rounding depends on the caller's.
    distinct = sorted(set(texts))

    def embed(encoder: str, number: int, part: list[str]) -> None:
        vectors = registered_encoder(encoder).encode(part)
        put_part(db, job.id, encoder, number, vectors.astype("<f2").tobytes())

    parts = list(by_size(distinct, lambda text: len(text) + 20, PART_CHARACTERS))
    version = _embed_parts(run, parts, embed)
    rows = np.frombuffer(get_file(db, job.id, version.id), "<f2").reshape(len(distinct), -1 if texts else 0)
    row_of = {text: row for row, text in enumerate(distinct)}
    found = find_topics(texts, rows[[row_of[text] for text in texts]], **job.options)
    return found.model_dump() | {"model": title(version)}


def topics_of_reviews(run: Run) -> dict[str, Any]:
    db, job = run.db, run.job
    numbers: list[int] = json.loads(job.file or b"")

    def embed(encoder: str, _: int, part: Sequence[int]) -> None:
        lacking = select(ReviewRow).where(ReviewRow.number.in_(part), lacks_vector(encoder))
        if reviews := db.scalars(lacking.order_by(ReviewRow.number)).all():
            review_vectors(db, encoder, reviews)

    version = _embed_parts(run, list(batched(numbers, REVIEWS_A_PART)), embed)
    found = review_topics(*embedded(db, version.id, numbers), **job.options, model=title(version))
    return hold_quotes(db, found).model_dump()


def _embed_parts(run: Run, parts: Sequence[Any], embed: Callable[[str, int, Any], None]) -> VersionRow:
    """Go on from the part that was reached, or from the first if the encoder has changed since."""
    version = review_encoder(run.db)
    for number in range((run.job.checkpoint or {}).get(version.id, 0), len(parts)):
        embed(version.id, number, parts[number])
        run.save(0.95 * (number + 1) / len(parts), {version.id: number + 1})
        run.give_way()
    return version
