"""The routes for reviews."""

from pydantic import Field
from sqlalchemy import func, select

from ...common.callers import caller
from ...common.database import transaction
from ...common.jobs import ensure_job, wake
from ...common.reviews import (
    ANALYSIS_JOB,
    KeysWanted,
    Quotes,
    QuotesWanted,
    ReviewBatch,
    ReviewCounts,
    ReviewKeys,
)
from ...common.schemas import IdPath, Output
from ...common.web import routes
from ..encoders.choice import notice, review_encoder, title
from ..sentiment.weights import sentiment_model
from ..tables import ReviewRow
from .finding import ReviewQuery, Reviews, list_reviews, search_reviews
from .quotes import highlights
from .scope import visible_to
from .storing import review_keys, store_reviews
from .summary import Summary, SummaryQuery, summarise
from .waiting import is_due

api = routes("Reviews")
internal_api = routes("Reviews", only="service")


class Status(Output):
    encoder: str
    notice: str | None = Field(description="Set while another encoder stands in for the default")
    sentiment_model: str
    reviews: int
    waiting: int = Field(description="Reviews that the serving models have yet to analyse")


@api.get("/reviews", responses={200: Reviews})
def get_reviews(query: ReviewQuery) -> Reviews:
    """List reviews, newest first, or search them by meaning"""
    with transaction() as db:
        return (search_reviews if query.q else list_reviews)(db, caller(), query)


@api.get("/places/<id>/opinions", responses={200: Summary})
def get_opinions(path: IdPath, query: SummaryQuery) -> Summary:
    """What visitors say about a place: by aspect with quotes, over time, and beside similar places"""
    with transaction() as db:
        return summarise(db, caller(), path.id, query)


@api.get("/text/status", responses={200: Status})
def get_text_status() -> Status:
    """Which models read reviews, and how far they have got"""
    with transaction() as db:
        encoder = review_encoder(db)
        counts = select(func.count(ReviewRow.id), func.count().filter(is_due(db)))
        reviews, waiting = db.execute(counts.where(*visible_to(caller()))).one()
        return Status(
            encoder=title(encoder),
            notice=notice(encoder),
            sentiment_model=sentiment_model(db),
            reviews=reviews,
            waiting=waiting,
        )


@internal_api.post("/reviews")
def post_reviews(body: ReviewBatch) -> ReviewCounts:
    with transaction() as db:
        counts = store_reviews(db, body.reviews)
        job = ensure_job(db, ANALYSIS_JOB) if counts.added or counts.updated else None
    wake(job)
    return counts


@internal_api.post("/review-keys")
def list_review_keys(body: KeysWanted) -> ReviewKeys:
    with transaction() as db:
        return ReviewKeys(items=review_keys(db, body))


@internal_api.post("/quotes")
def find_quotes(body: QuotesWanted) -> Quotes:
    with transaction() as db:
        return Quotes(by_place=highlights(db, body.caller, body.places))
