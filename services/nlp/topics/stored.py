"""Topics of stored reviews: which ones are read, and what becomes of a quote when its review goes."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import fmean

import numpy as np
from sqlalchemy import ColumnElement, Select, cast, exists, func, select
from sqlalchemy.dialects.postgresql import JSONPATH
from sqlalchemy.orm import Session

from ...common.arrays import Matrix
from ...common.jobs import JobRow
from ...common.schemas import Method
from ..encoders.choice import review_encoder, title
from ..tables import ReviewRow, VectorRow
from .results import ReviewTopic, ReviewTopics

REVIEW_JOB = "nlp.review_topics"
MOST_TEXTS = 20_000
QUICK_TEXTS = 1000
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
    from .clusters import find_topics  # scikit-learn would add a second to the service's start.

    found = find_topics([review.words for review in reviews], vectors, method, k)
    stars: list[list[float]] = [[] for _ in found.topics]
    for review, number in zip(reviews, found.assignments, strict=True):
        if number is not None and review.stars is not None:
            stars[number].append(review.stars)
    topics = [
        ReviewTopic(
            **topic.model_dump(exclude={"example_indices"}),
            example_ids=[reviews[at].id for at in topic.example_indices],
            stars=round(fmean(given), 2) if given else None,
        )
        for topic, given in zip(found.topics, stars, strict=True)
    ]
    return ReviewTopics(
        topics=topics,
        silhouette=found.silhouette,
        trials=found.trials,
        total=total,
        read=len(reviews),
        model=model,
    )


def quick_topics(
    db: Session, conditions: Sequence[ColumnElement[bool]], method: Method, k: int | None
) -> ReviewTopics:
    """From the vectors that are stored already, so no worker is needed."""
    version = review_encoder(db)
    has_vector = exists().where(VectorRow.review == ReviewRow.number, VectorRow.encoder == version.id)
    reviews, vectors = embedded(db, version.id, sample_reviews(db, [*conditions, has_vector], QUICK_TEXTS))
    return review_topics(reviews, vectors, method, k, count_reviews(db, conditions), title(version))


def hold_quotes(db: Session, found: ReviewTopics) -> ReviewTopics:
    """For a job's result. Its reviews cannot be deleted until it is there for `forget_quotes` to find."""
    return _only_quoting(found, db.scalars(_quoted(found).with_for_update(read=True, key_share=True)))


def forget_quotes(db: Session) -> None:
    """After deleting reviews, in the same transaction: take them out of the results of finished jobs."""
    ids = func.jsonb_path_query_array(JobRow.result, cast("$.topics[*].example_ids[*]", JSONPATH))
    quote = func.jsonb_array_elements_text(ids).table_valued("value")
    gone = ~exists().where(ReviewRow.id == quote.c.value).correlate(quote)
    stale = select(JobRow).where(JobRow.kind == REVIEW_JOB, exists().select_from(quote).where(gone))
    for job in db.scalars(stale.order_by(JobRow.number).with_for_update(of=JobRow)).all():
        found = ReviewTopics.model_validate(job.result)
        job.result = _only_quoting(found, db.scalars(_quoted(found))).model_dump()


def _quoted(found: ReviewTopics) -> Select[str]:
    ids = [review for topic in found.topics for review in topic.example_ids]
    return select(ReviewRow.id).where(ReviewRow.id.in_(ids))


def _only_quoting(found: ReviewTopics, ids: Iterable[str]) -> ReviewTopics:
    left = set(ids)
    for topic in found.topics:
        kept = {id: text for id, text in zip(topic.example_ids, topic.examples, strict=True) if id in left}
        if len(kept) < len(topic.examples):  # A word that is used once may be the lost review's alone.
            lost = " ".join(set(topic.examples) - set(kept.values())).lower()
            topic.frequencies = [
                item for item in topic.frequencies if kept and (item.in_topic > 1 or item.word not in lost)
            ]
            topic.words = [item.word for item in topic.frequencies]
        topic.example_ids, topic.examples = list(kept), list(kept.values())
    return found
