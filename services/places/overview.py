"""The routes that sum the catalogue and its users up for an operator."""

from datetime import datetime

import numpy as np
from pydantic import Field, TypeAdapter
from sqlalchemy import func, select, tuple_

from ..common.callers import caller
from ..common.catalogue import PLACE_TYPES, PlaceType
from ..common.database import reading
from ..common.paging import Page, Paging
from ..common.schemas import Name, Output, Storable
from ..common.web import routes
from .catalogue import Filters
from .mirror.live import mirrored
from .tables import PairRow, RatingRow, UserRow

operator_api = routes("Overview", only="operator")
_USER_POSITION = TypeAdapter(tuple[datetime, Storable])


class Count(Output):
    places: int
    by_type: dict[PlaceType, int]
    ratings: int
    pairs: int = Field(description="Those that start from one of these places")


class CountryCount(Count):
    country: str | None


class Counts(Count):
    users: int = Field(description="All of them, whatever the filters")
    countries: list[CountryCount] = Field(description="Most places first")


class UserQuery(Paging):
    q: Name = Field("", description="A part of the id")


class ListedUser(Output):
    id: str
    created_at: datetime
    has_profile: bool
    ratings: int
    pairs: int


class ListedUsers(Page[ListedUser]):
    pass


@operator_api.get("/counts", responses={200: Counts})
def get_counts(query: Filters) -> Counts:
    """Count places by country and type, with their ratings and pairs"""
    with reading() as db, mirrored(db) as mirror:
        places, users = mirror.places, len(mirror.users.slot_of)
        slots = np.flatnonzero(places.meeting(query, caller()))
        codes, country, kind = list(places.labels["country"].texts), places.country[slots], places.type[slots]
        by_type = {
            name: np.bincount(country, places.labels["type"].among(kind, [name]), len(codes))
            for name in PLACE_TYPES
        }
        ratings, pairs = (
            np.bincount(country, made[slots], len(codes)) for made in (places.raters, places.paired)
        )
    countries = [
        CountryCount(
            country=codes[at] or None,
            places=total,
            by_type={name: counts[at] for name, counts in by_type.items()},
            ratings=ratings[at],
            pairs=pairs[at],
        )
        for at, total in enumerate(np.sum(list(by_type.values()), axis=0))
        if total
    ]
    return Counts(
        places=sum(row.places for row in countries),
        by_type={name: sum(row.by_type[name] for row in countries) for name in PLACE_TYPES},
        ratings=ratings.sum(),
        pairs=pairs.sum(),
        users=users,
        countries=sorted(countries, key=lambda row: (-row.places, row.country or "")),
    )


@operator_api.get("/users", responses={200: ListedUsers})
def list_users(query: UserQuery) -> ListedUsers:
    """List users, newest first"""
    newest = select(
        UserRow.id,
        UserRow.created_at,
        func.coalesce(UserRow.adjusted, UserRow.predicted).is_not(None).label("has_profile"),
        select(func.count()).where(RatingRow.user_id == UserRow.id).scalar_subquery().label("ratings"),
        select(func.count()).where(PairRow.user_id == UserRow.id).scalar_subquery().label("pairs"),
    )
    if query.q:
        newest = newest.where(UserRow.id.icontains(query.q, autoescape=True))
    if before := query.position(_USER_POSITION):
        newest = newest.where(tuple_(UserRow.created_at, UserRow.id) < before)
    with reading() as db:
        found = db.execute(
            newest.order_by(UserRow.created_at.desc(), UserRow.id.desc()).limit(query.limit + 1)
        )
        rows, cursor = query.cut(found.all(), lambda row: (row.created_at.isoformat(), row.id))
    return ListedUsers(items=[ListedUser.model_validate(row) for row in rows], next=cursor)
