"""A job's result is kept for ever, but quotes a review only for as long as the review is."""

from collections.abc import Iterable

from sqlalchemy import Select, cast, exists, func, select
from sqlalchemy.dialects.postgresql import JSONPATH
from sqlalchemy.orm import Session

from ...common.jobs import JobRow
from ..tables import ReviewRow
from .results import ReviewTopics

REVIEW_JOB = "nlp.review_topics"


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
    ids = [*topic.example_ids for topic in found.topics]
    return select(ReviewRow.id).where(ReviewRow.id.in_(ids))


def _only_quoting(found: ReviewTopics, ids: Iterable[str]) -> ReviewTopics:
    left = set(ids)
    for topic in found.topics:
        kept = {id: text for id, text in zip(topic.example_ids, topic.examples, strict=True) if id in left}
        if len(kept) < len(topic.examples):  # The words that only the lost reviews used go too.
            lost = " ".join(set(topic.examples) - set(kept.values())).lower()
            topic.frequencies = [
                item for item in topic.frequencies if kept and item.in_topic > lost.count(item.word)
            ]
            topic.words = [item.word for item in topic.frequencies]
        topic.example_ids, topic.examples = list(kept), list(kept.values())
    return found
