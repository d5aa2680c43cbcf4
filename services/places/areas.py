"""The countries and cities that have places, for menus to browse by."""

from typing import Literal

from pydantic import Field, TypeAdapter
from sqlalchemy import func, select

from ..common.callers import caller
from ..common.database import transaction
from ..common.paging import Page, Paging
from ..common.schemas import Output, Storable
from ..common.web import routes
from .catalogue import Filters
from .tables import PlaceRow

api = routes("Areas")


class AreaQuery(Filters, Paging):
    by: Literal["country", "city"] = "country"


class AreaCount(Output):
    name: str = Field(description="A country's code or a city's name, as the filters take it")
    places: int


class AreaCounts(Page[AreaCount]):
    pass


@api.get("/areas", responses={200: AreaCounts})
def get_areas(query: AreaQuery) -> AreaCounts:
    """List the countries or cities of the places that meet the filters, in alphabetical order"""
    # A destination with no city is its own.
    city = (PlaceRow.city_key, func.coalesce(PlaceRow.city, PlaceRow.name))
    key, name = city if query.by == "city" else (PlaceRow.country, PlaceRow.country)
    after = query.position(TypeAdapter(Storable)) or ""
    counts = (
        select(key.label("key"), func.min(name).label("name"), func.count().label("places"))
        .where(key > after, *query.conditions(caller()), query.shown_once(caller()))
        .group_by(key)
        .order_by(key)
    )
    with transaction() as db:
        rows, cursor = query.cut(db.execute(counts.limit(query.limit + 1)).all(), lambda row: row.key)
    return AreaCounts(items=[AreaCount.model_validate(row) for row in rows], next=cursor)
