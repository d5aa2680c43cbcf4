"""Reading the catalogue: one place, filters, and search by name."""

import math
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator
from sqlalchemy import ColumnElement, Float, bindparam, func, select
from sqlalchemy.orm import Session

from ..common.callers import Caller
from ..common.catalogue import Area, OneOrMore, PlaceType
from ..common.factors import Factors
from ..common.ids import SourceName, fold
from ..common.paging import Page
from ..common.problems import Problem
from ..common.schemas import Output
from .tables import PlaceRow, is_any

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


class Circle(NamedTuple):
    latitude: float
    longitude: float
    radius_km: float

    def degrees(self) -> float:
        return min(math.degrees(self.radius_km / EARTH_RADIUS_KM), 180)

    def holds(self, latitude: Any, longitude: Any, maths: Any) -> Any:
        """The haversine formula, for columns or arrays. `maths` has the sine and cosine for them."""
        half_degree = math.pi / 360
        north = maths.sin((latitude - self.latitude) * half_degree)
        east = maths.sin((longitude - self.longitude) * half_degree)
        squeeze = math.cos(2 * self.latitude * half_degree) * maths.cos(2 * latitude * half_degree)
        return north * north + squeeze * east * east <= math.sin(self.degrees() * half_degree) ** 2


_IN_SQL = SimpleNamespace(sin=partial(func.sin, type_=Float), cos=partial(func.cos, type_=Float))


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

    def choices(self, caller: Caller) -> list[tuple[str, Sequence[str]]]:
        """Columns, each with the values that it may have."""
        cities = [fold(city) for city in self.city]
        wanted: dict[str, Sequence[str]] = {
            "type": self.type,
            "country": self.country,
            "city_key": cities,
            "source": self.source,
        }
        seen = [] if caller.sources is None else [("source", caller.sources)]
        return [*seen, *((column, values) for column, values in wanted.items() if values)]

    def circle(self) -> Circle | None:
        if self.latitude is None or self.longitude is None or not self.radius_km:
            return None
        return Circle(self.latitude, self.longitude, self.radius_km)

    def conditions(self, caller: Caller) -> list[ColumnElement[bool]]:
        conditions = [getattr(PlaceRow, column).in_(values) for column, values in self.choices(caller)]
        if circle := self.circle():
            conditions.append(
                PlaceRow.latitude.between(
                    circle.latitude - circle.degrees(), circle.latitude + circle.degrees()
                )
            )
            conditions.append(circle.holds(PlaceRow.latitude, PlaceRow.longitude, _IN_SQL))
        return conditions


def visible_to(caller: Caller) -> list[ColumnElement[bool]]:
    return [] if caller.sources is None else [PlaceRow.source.in_(caller.sources)]


def visible_ids(db: Session, caller: Caller, place_ids: Sequence[str]) -> set[str]:
    """Those of the ids that name a place which the caller sees."""
    return set(db.scalars(select(PlaceRow.id).where(PlaceRow.id.in_(place_ids), *visible_to(caller))))


def find_place(db: Session, caller: Caller, place_id: str, keep: bool = False) -> PlaceRow:
    """With `keep`, the place cannot be deleted until this transaction ends."""
    query = select(PlaceRow).where(PlaceRow.id == place_id, *visible_to(caller))
    if place := db.scalar(query.with_for_update(read=True, key_share=True) if keep else query):
        return place
    raise no_such_place(place_id)


def no_such_place(place_id: str) -> Problem:
    return Problem(404, f'There is no place "{place_id}".')


SHOWN = select(
    *(PlaceRow.__table__.c[name] for name in Place.model_fields if name != "thumbnail"),
    PlaceRow.__table__.c.album["thumbnail"].astext.label("thumbnail"),
)
"""The fields of a Place."""
_ONE = SHOWN.where(PlaceRow.__table__.c.id == bindparam("id"))
_SOME = SHOWN.where(is_any(PlaceRow.__table__.c.id))


def read_place(db: Session, caller: Caller, place_id: str) -> Place:
    row = db.connection().execute(_ONE, {"id": place_id}).first()
    if not row or (caller.sources is not None and row.source not in caller.sources):
        raise no_such_place(place_id)
    return Place(**row._asdict())


def fields_of(db: Session, place_ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    """By id, the fields of a Place for each of these that is still there."""
    return {row.id: row._asdict() for row in db.connection().execute(_SOME, {"wanted": place_ids})}
