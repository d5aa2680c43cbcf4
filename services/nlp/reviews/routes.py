"""The routes for reviews."""

from ...common.callers import caller
from ...common.database import transaction
from ...common.reviews import Forgetting, ReviewBatch, ReviewCounts
from ...common.web import routes
from ..study.studies import forget_ratings
from .storing import ReviewQuery, Reviews, forget_reviews, list_reviews, store_reviews

api = routes("Reviews")
internal_api = routes("Reviews", only="service")


@api.get("/reviews", responses={200: Reviews})
def get_reviews(query: ReviewQuery) -> Reviews:
    """List a place's reviews, newest first"""
    with transaction() as db:
        return list_reviews(db, caller(), query)


@internal_api.post("/reviews")
def post_reviews(body: ReviewBatch) -> ReviewCounts:
    with transaction() as db:
        return store_reviews(db, body.reviews)


@internal_api.post("/forget")
def forget(body: Forgetting) -> tuple[str, int]:
    with transaction() as db:
        forget_reviews(db, body)
        forget_ratings(db, body)
    return "", 204
