"""Reading the catalogue: one place, filters, and search by name."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator
from sqlalchemy import ColumnElement, Float, case, func, literal, select, tuple_
from sqlalchemy.orm import Session

from ..common.callers import Caller
from ..common.catalogue import Area, OneOrMore, PlaceType
from ..common.factors import Factors
from ..common.ids import SourceName, fold
from ..common.paging import Page, Paging
from ..common.problems import Problem
from ..common.schemas import Name, Output, Storable
from .tables import PlaceRow
from .twins import Twin, has_no_better_twin

EARTH_RADIUS_KM = 6371


class PlaceFields(Output):
    """What a source says of a place."""

    id: str
    source: str
    name: str
    type: PlaceType
    city: str | None = None
    country: str | None = None
    description: str | None = None
    rating: float | None = None
    ranking: int | None = None
    ranking_out_of: int | None = None
    review_count: int | None = None
    latitude: float | None = None
    longitude: float | None = None
    attributes: dict[str, Any] = {}


class Place(PlaceFields):
    factors: Annotated[
        Factors,
        BeforeValidator(lambda value: value if isinstance(value, Factors | dict) else Factors.of(value)),
    ]
    factors_model: str
    thumbnail: str | None = Field(description="The path of a JPEG on this server, if the place has pictures")


class Places(Page[Place]):
    pass


class Filters(Area):
    source: Annotated[list[SourceName], Field(max_length=100), OneOrMore] = []

    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    radius_km: float | None = Field(
        None, gt=0, description="Only places this close to `latitude` and `longitude`"
    )

    @model_validator(mode="after")
    def _whole_circle(self) -> Self:
        if len({part is None for part in (self.latitude, self.longitude, self.radius_km)}) > 1:
            raise ValueError("give latitude, longitude and radius_km together")
        return self

    def conditions(self, caller: Caller, place: Any = PlaceRow) -> list[ColumnElement[bool]]:
        wanted: list[tuple[Any, Sequence[str]]] = [
            (place.type, self.type),
            (place.country, self.country),
            (place.city_key, [fold(city) for city in self.city]),
            (place.source, self.source),
        ]
        conditions = [
            *visible_to(caller, place),
            *(column.in_(values) for column, values in wanted if values),
        ]
        if self.latitude is not None and self.longitude is not None and self.radius_km:
            conditions.append(_within(place, self.latitude, self.longitude, self.radius_km))
        return conditions

    def shown_once(self, caller: Caller) -> ColumnElement[bool]:
        """Hides a place that a better source, among those in view, lists too."""
        return has_no_better_twin(self.conditions(caller, Twin))


def _within(place: Any, latitude: float, longitude: float, radius_km: float) -> ColumnElement[bool]:
    """The haversine formula."""
    north = func.sind((place.latitude - latitude) / 2, type_=Float)
    east = func.sind((place.longitude - longitude) / 2, type_=Float)
    squeeze = math.cos(math.radians(latitude)) * func.cosd(place.latitude, type_=Float)
    return (
        north * north + squeeze * east * east <= math.sin(min(radius_km / EARTH_RADIUS_KM, math.pi) / 2) ** 2
    )


def visible_to(caller: Caller, place: Any = PlaceRow) -> list[ColumnElement[bool]]:
    return [] if caller.sources is None else [place.source.in_(caller.sources)]


def visible_ids(db: Session, caller: Caller, place_ids: Sequence[str]) -> set[str]:
    """Those of the ids that name a place which the caller sees."""
    return set(db.scalars(select(PlaceRow.id).where(PlaceRow.id.in_(place_ids), *visible_to(caller))))


def find_place(db: Session, caller: Caller, place_id: str, keep: bool = False) -> PlaceRow:
    """With `keep`, the place cannot be deleted until this transaction ends."""
    query = select(PlaceRow).where(PlaceRow.id == place_id, *visible_to(caller))
    if place := db.scalar(query.with_for_update(read=True, key_share=True) if keep else query):
        return place
    raise Problem(404, f'There is no place "{place_id}".')


class Search(Filters, Paging):
    q: Name = Field("", description="Words of the name, in any case and with or without accents")
    id: Annotated[list[Storable], Field(max_length=200), OneOrMore] = Field(
        [], description="Only these places, even where another source lists them too"
    )


_SEARCH_POSITION = TypeAdapter(tuple[Annotated[int, Field(ge=0, le=3)], Storable, Storable])


def search_places(db: Session, caller: Caller, search: Search) -> Places:
    """The whole name first, then names that start with the query, then the rest; each alphabetically."""
    words, name = fold(search.q), PlaceRow.name_key
    closeness: ColumnElement[int] = literal(0) + 0
    wanted = PlaceRow.id.in_(search.id) if search.id else search.shown_once(caller)
    query = select(PlaceRow).where(*search.conditions(caller), wanted)
    if words:
        closeness = case(
            (name == words, 0), (name.startswith(words), 1), (name.contains(f" {words}"), 2), else_=3
        )
        query = query.where(*(name.contains(word) for word in words.split()))
    elif search.q:
        query = query.where(PlaceRow.name.contains(search.q, autoescape=True))
    order = (closeness, name, PlaceRow.id)
    if after := search.position(_SEARCH_POSITION):
        query = query.where(tuple_(*order) > after)
    found = db.execute(query.add_columns(closeness).order_by(*order).limit(search.limit + 1)).all()
    rows, cursor = search.cut(found, lambda row: (row[1], row[0].name_key, row[0].id))
    return Places(items=[Place.model_validate(row[0]) for row in rows], next=cursor)


class Source(Output):
    name: str
    places: int


class Sources(Page[Source]):
    pass


def list_sources(db: Session, caller: Caller, paging: Paging) -> Sources:
    after = paging.position(TypeAdapter(Storable)) or ""
    query = select(PlaceRow.source.label("name"), func.count().label("places"))
    query = (
        query.where(PlaceRow.source > after, *visible_to(caller))
        .group_by(PlaceRow.source)
        .order_by(PlaceRow.source)
    )
    rows, cursor = paging.cut(db.execute(query.limit(paging.limit + 1)).all(), lambda row: row.name)
    return Sources(items=[Source.model_validate(row) for row in rows], next=cursor)
