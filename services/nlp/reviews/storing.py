"""Storing, listing and forgetting reviews."""

import datetime
from collections.abc import Sequence

from pydantic import Field, TypeAdapter
from sqlalchemy import Boolean, Text, any_, cast, delete, func, literal_column, or_, select, tuple_
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.paging import Page, Paging
from ...common.reviews import Forgetting, ReviewCounts, ReviewFields
from ...common.schemas import Name, Output, Storable
from ..tables import ReviewRow
from ..topics.quotes import forget_quotes

_POSITION = TypeAdapter(tuple[datetime.date, Storable])
_PLACE_SOURCE = func.split_part(ReviewRow.place, ":", 1)


class Review(Output):
    id: str
    source: str
    place: str
    title: str | None
    text: str
    stars: float | None
    date: datetime.date | None
    language: str | None


class Reviews(Page[Review]):
    pass


class ReviewQuery(Paging):
    place: Name = Field(description="A place's id")


def store_reviews(db: Session, reviews: Sequence[ReviewFields]) -> ReviewCounts:
    """Write what differs from the stored reviews. Of two with one id, the later counts."""
    rows = {review.id: review.model_dump() for review in reviews}
    if not rows:
        return ReviewCounts(added=0, updated=0, unchanged=0)
    # In one order, so that two batches that overlap cannot deadlock.
    statement = insert(ReviewRow).values([rows[key] for key in sorted(rows)])
    changes = {name: statement.excluded[name] for name in ReviewFields.model_fields}
    differs = tuple_(*(getattr(ReviewRow, name) for name in changes)).is_distinct_from(
        tuple_(*changes.values())
    )
    upsert = statement.on_conflict_do_update(index_elements=["id"], set_=changes, where=differs)
    is_new = db.scalars(upsert.returning(literal_column("xmax = 0", Boolean))).all()
    return ReviewCounts(
        added=sum(is_new), updated=len(is_new) - sum(is_new), unchanged=len(rows) - len(is_new)
    )


def list_reviews(db: Session, caller: Caller, wanted: ReviewQuery) -> Reviews:
    """Newest first, and those with no date last."""
    date = func.coalesce(ReviewRow.date, datetime.date.min)
    query = select(ReviewRow).where(ReviewRow.place == wanted.place)
    if caller.sources is not None:
        query = query.where(ReviewRow.source.in_(caller.sources), _PLACE_SOURCE.in_(caller.sources))
    if before := wanted.position(_POSITION):
        query = query.where(tuple_(date, ReviewRow.id) < before)
    found = db.scalars(query.order_by(date.desc(), ReviewRow.id.desc()).limit(wanted.limit + 1)).all()
    rows, cursor = wanted.cut(found, lambda row: (str(row.date or datetime.date.min), row.id))
    return Reviews(items=[Review.model_validate(row) for row in rows], next=cursor)


def forget_reviews(db: Session, what: Forgetting) -> None:
    """A source takes with it both its own reviews and other sources' reviews of its places."""
    matches = [ReviewRow.place == any_(cast(what.places, ARRAY(Text)))]
    if what.source:
        matches += [ReviewRow.source == what.source, _PLACE_SOURCE.in_([what.source])]
    if what.user:
        matches.append(ReviewRow.user == what.user)
    db.execute(delete(ReviewRow).where(or_(*matches)), execution_options={"synchronize_session": False})
    forget_quotes(db)
