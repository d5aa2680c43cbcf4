"""The routes that sum the catalogue and its users up for an operator."""

from collections import defaultdict
from datetime import datetime

from pydantic import Field, TypeAdapter
from sqlalchemy import func, select, tuple_

from ..common.callers import caller
from ..common.catalogue import PLACE_TYPES, PlaceType
from ..common.database import transaction
from ..common.paging import Page, Paging
from ..common.schemas import Name, Output, Storable
from ..common.web import routes
from .catalogue import Filters
from .tables import PairRow, PlaceRow, RatingRow, TallyRow, UserRow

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
    wanted, country = query.conditions(caller()), PlaceRow.country
    places: dict[str | None, dict[PlaceType, int]] = defaultdict(lambda: dict.fromkeys(PLACE_TYPES, 0))
    with transaction() as db:
        grouped = select(country, PlaceRow.type, func.count()).where(*wanted).group_by(country, PlaceRow.type)
        for code, place_type, count in db.execute(grouped):
            places[code][place_type] = count  # type: ignore[index]
        rated = select(country, func.sum(TallyRow.raters)).join(TallyRow)
        paired = select(country, func.count()).join(PairRow, PairRow.place_id == PlaceRow.id)
        ratings = dict(db.execute(rated.where(*wanted).group_by(country)).all())
        pairs = dict(db.execute(paired.where(*wanted).group_by(country)).all())
        users = db.execute(select(func.count(UserRow.id))).scalar_one()
    countries = [
        CountryCount(
            country=code,
            places=sum(by_type.values()),
            by_type=by_type,
            ratings=ratings.get(code, 0),
            pairs=pairs.get(code, 0),
        )
        for code, by_type in places.items()
    ]
    return Counts(
        places=sum(row.places for row in countries),
        by_type={name: sum(row.by_type[name] for row in countries) for name in PLACE_TYPES},
        ratings=sum(ratings.values()),
        pairs=sum(pairs.values()),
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
    ).where(UserRow.id.icontains(query.q, autoescape=True))
    if before := query.position(_USER_POSITION):
        newest = newest.where(tuple_(UserRow.created_at, UserRow.id) < before)
    with transaction() as db:
        found = db.execute(
            newest.order_by(UserRow.created_at.desc(), UserRow.id.desc()).limit(query.limit + 1)
        )
        rows, cursor = query.cut(found.all(), lambda row: (row.created_at.isoformat(), row.id))
    return ListedUsers(items=[ListedUser.model_validate(row) for row in rows], next=cursor)
