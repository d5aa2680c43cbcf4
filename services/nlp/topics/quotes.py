"""A job's result is kept for ever, but quotes a review only for as long as the review is."""

from collections.abc import Iterable

from sqlalchemy import Select, cast, exists, func, select, update
from sqlalchemy.dialects.postgresql import JSONPATH
from sqlalchemy.orm import Session

from ...common.jobs import JobRow, cancel_jobs
from ..tables import ReviewRow
from .results import ReviewTopics

REVIEW_JOB, TEXT_JOB = "nlp.review_topics", "nlp.text_topics"


def hold_quotes(db: Session, found: ReviewTopics) -> ReviewTopics:
    """For a job's result. Its reviews cannot be deleted until it is there for `forget_quotes` to find."""
    return _only_quoting(found, db.scalars(_quoted(found).with_for_update(read=True, key_share=True)))


def forget_quotes(db: Session) -> None:
    """After deleting reviews, in the same transaction: take them out of the results of finished jobs."""
    ids = func.jsonb_path_query_array(JobRow.result, cast("strict $.topics.**.example_ids[*]", JSONPATH))
    quote = func.jsonb_array_elements_text(ids).table_valued("value")
    gone = ~exists().where(ReviewRow.id == quote.c.value).correlate(quote)
    stale = select(JobRow).where(JobRow.kind == REVIEW_JOB, exists().select_from(quote).where(gone))
    for job in db.scalars(stale.order_by(JobRow.number).with_for_update(of=JobRow)).all():
        found = ReviewTopics.model_validate(job.result)
        job.result = _only_quoting(found, db.scalars(_quoted(found))).model_dump()


def forget_given_texts(db: Session, source: str) -> None:
    """Those that a site sent, which its jobs hold or quote."""
    theirs = JobRow.kind == TEXT_JOB, JobRow.owner == source
    cancel_jobs(db, *theirs)
    db.execute(update(JobRow).where(*theirs).values(result=None))


def _quoted(found: ReviewTopics) -> Select[str]:
    ids = [*topic.example_ids for topic in found.topics]
    ids += [*word.example_ids for topic in found.topics for word in topic.frequencies]
    return select(ReviewRow.id).where(ReviewRow.id.in_(ids))


def _only_quoting(found: ReviewTopics, ids: Iterable[str]) -> ReviewTopics:
    left = set(ids)
    for topic in found.topics:
        quoted = dict(zip(topic.example_ids, topic.examples, strict=True))
        kept = {id: text for id, text in quoted.items() if id in left}
        for item in topic.frequencies:
            # A result from before words named their reviews has only its examples to go by.
            using = [id for id, text in quoted.items() if item.word in text.lower()]
            item.example_ids = [id for id in item.example_ids or using or quoted if id in left]
        topic.frequencies = [item for item in topic.frequencies if item.example_ids]
        topic.words = [item.word for item in topic.frequencies]
        topic.example_ids, topic.examples = list(kept), list(kept.values())
    return found
