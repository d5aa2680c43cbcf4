"""Topics of stored reviews."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from statistics import fmean

import numpy as np
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from ...common.arrays import Matrix
from ...common.schemas import Method
from ..encoders.choice import review_encoder, title
from ..reviews.waiting import lacks_vector
from ..tables import ReviewRow, VectorRow
from .results import ReviewFrequency, ReviewTopic, ReviewTopics, Topic
lazy from .clusters import find_topics
lazy from .words import words_of

MOST_TEXTS = 20_000
QUICK_TEXTS = 1000
USES_NAMED = 3
BYTES_A_TEXT = 1500
"""On average. A sample of longer reviews is a smaller one."""


def count_reviews(db: Session, conditions: Sequence[ColumnElement[bool]]) -> int:
    return db.execute(select(func.count(ReviewRow.number)).where(*conditions)).scalar_one()


def sample_reviews(db: Session, conditions: Sequence[ColumnElement[bool]], most: int) -> list[int]:
    """The numbers of the reviews that match, or of a fair sample that is the same each time."""
    query = select(ReviewRow.number, func.octet_length(ReviewRow.text)).where(*conditions)
    rows = db.execute(query.order_by(func.md5(ReviewRow.id)).limit(most)).all()
    totals = accumulate(size for _, size in rows)
    return [number for (number, _), total in zip(rows, totals, strict=True) if total <= most * BYTES_A_TEXT]


def embedded(db: Session, encoder: str, numbers: Sequence[int]) -> tuple[list[ReviewRow], Matrix]:
    """Those of the reviews that have a vector, and their vectors."""
    rows = db.execute(
        select(ReviewRow, func.halfvec_send(VectorRow.vector))
        .join(VectorRow)
        .where(ReviewRow.number.in_(numbers), VectorRow.encoder == encoder)
        .order_by(ReviewRow.id)
        .execution_options(populate_existing=True)
    ).all()
    vectors = np.array([np.frombuffer(packed, ">f2", offset=4) for _, packed in rows], np.float32)
    return [review for review, _ in rows], vectors


def review_topics(
    reviews: Sequence[ReviewRow], vectors: Matrix, method: Method, k: int | None, total: int, model: str
) -> ReviewTopics:
    found = find_topics([review.words for review in reviews], vectors, method, k)
    members: list[list[ReviewRow]] = [[] for _ in found.topics]
    for review, number in zip(reviews, found.assignments, strict=True):
        if number is not None:
            members[number].append(review)
    topics = [_of_reviews(topic, reviews, own) for topic, own in zip(found.topics, members, strict=True)]
    return ReviewTopics(
        topics=topics,
        silhouette=found.silhouette,
        trials=found.trials,
        total=total,
        read=len(reviews),
        model=model,
    )


def _of_reviews(topic: Topic, reviews: Sequence[ReviewRow], members: Sequence[ReviewRow]) -> ReviewTopic:
    frequencies = {one.word: ReviewFrequency(**dict(one)) for one in topic.frequencies}
    wanting = set(frequencies)
    for review in takewhile(lambda _: wanting, members):
        for word in wanting.intersection(words_of(review.words)):
            frequencies[word].example_ids.append(review.id)
            if len(frequencies[word].example_ids) == USES_NAMED:
                wanting.remove(word)
    stars = [review.stars for review in members if review.stars is not None]
    return ReviewTopic(
        **topic.model_dump(exclude={"example_indices", "frequencies"}),
        frequencies=list(frequencies.values()),
        example_ids=[reviews[at].id for at in topic.example_indices],
        stars=round(fmean(stars), 2) if stars else None,
    )


def quick_topics(
    db: Session, conditions: Sequence[ColumnElement[bool]], method: Method, k: int | None
) -> ReviewTopics:
    """From the vectors that are stored already, so no worker is needed."""
    version = review_encoder(db)
    has_vector = ~lacks_vector(version.id)
    reviews, vectors = embedded(db, version.id, sample_reviews(db, [*conditions, has_vector], QUICK_TEXTS))
    return review_topics(reviews, vectors, method, k, count_reviews(db, conditions), title(version))
