"""The ratings that reviews' stars stand for."""

import datetime
from collections.abc import Iterable

from sqlalchemy import select, tuple_
from sqlalchemy.orm import Session

from ..common.reviews import ReviewKey
from .ratings import LOWEST, from_reviews, remove_ratings, save_ratings
from .tables import RatingRow
from .users import hold_users


def rate_by_reviews(
    db: Session, source: str, pairs: set[tuple[str, str]], reviews: Iterable[ReviewKey]
) -> None:
    """Give each user and place the stars of their latest review. A rating made in another way stays."""
    hold_users(db, (user for user, _ in pairs))
    key = tuple_(RatingRow.user_id, RatingRow.place_id)
    others = select(RatingRow.user_id, RatingRow.place_id).where(key.in_(pairs), ~from_reviews(source))
    pairs = pairs - set(db.execute(others).tuples())
    latest = {
        (review.user, review.place): review.stars
        for review in sorted(reviews, key=lambda review: review.date or datetime.date.min)
        if review.user and review.stars and review.stars >= LOWEST and (review.user, review.place) in pairs
    }
    if latest:
        save_ratings(db, latest, source)
    remove_ratings(db, key.in_(pairs - latest.keys()))
