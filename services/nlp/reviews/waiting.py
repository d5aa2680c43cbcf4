"""Which reviews wait to be analysed."""

from sqlalchemy import ColumnElement, exists, or_, select
from sqlalchemy.orm import Session

from ...common.jobs import ensure_job
from ...common.reviews import ANALYSIS_JOB
from ..encoders.choice import review_encoder
from ..sentiment.weights import sentiment_model, shipped_name
from ..tables import ReviewRow, VectorRow


def lacks_vector(encoder: str) -> ColumnElement[bool]:
    return ~exists().where(VectorRow.review == ReviewRow.number, VectorRow.encoder == encoder)


def is_due(db: Session) -> ColumnElement[bool]:
    return or_(
        ReviewRow.aspect_model.is_distinct_from(shipped_name()),
        ReviewRow.sentiment_model.is_distinct_from(sentiment_model(db)),
        lacks_vector(review_encoder(db).id),
    )


def catch_up(db: Session) -> None:
    """At start-up, for a release that ships another model or an analysis that was cancelled."""
    if db.scalar(select(exists().select_from(ReviewRow).where(is_due(db)))):
        ensure_job(db, ANALYSIS_JOB)
