"""The sources, countries and cities that have places, for menus to browse by."""

from collections.abc import Sequence
from heapq import nsmallest
from typing import Literal

import numpy as np
from pydantic import Field, TypeAdapter
from sqlalchemy.orm import Session

from ..common.callers import Caller, caller
from ..common.database import reading
from ..common.paging import Page, Paging
from ..common.schemas import Output, Storable
from ..common.web import routes
from .catalogue import Filters
from .mirror.live import mirrored
from .mirror.places import PlaceColumns
from .mirror.slots import Mask, among

api = routes("Areas")


class AreaQuery(Filters, Paging):
    by: Literal["country", "city"] = "country"


class AreaCount(Output):
    name: str = Field(description="A country's code or a city's name, as the filters take it")
    places: int


class AreaCounts(Page[AreaCount]):
    pass


class Source(Output):
    name: str
    places: int


class Sources(Page[Source]):
    pass


def _counted(
    places: PlaceColumns, column: str, mask: Mask, paging: Paging
) -> tuple[Sequence[tuple[str, int]], str | None]:
    """A page of a column's values in alphabetical order, each with its number of places."""
    after, texts = paging.position(TypeAdapter(Storable)) or "", places.labels[column].texts
    counts = np.bincount(getattr(places, column)[np.flatnonzero(mask)]).tolist()
    found = ((text, count) for text, count in zip(texts, counts, strict=False) if count and text > after)
    return paging.cut(nsmallest(paging.limit + 1, found), lambda row: row[0])


def _city_names(places: PlaceColumns, mask: Mask, keys: Sequence[str]) -> dict[str, str]:
    """Of a city's spellings, the first in the alphabet."""
    cities, spellings = places.labels["city_key"], places.labels["city"].texts
    slots = np.flatnonzero(mask & among(places.city_key, [cities.code(key) for key in keys]))
    _, first = np.unique(places.city[slots], return_index=True)
    used = ((spellings[places.city[slot]], cities.texts[places.city_key[slot]]) for slot in slots[first])
    return {key: spelling for spelling, key in sorted(used, reverse=True)}


def list_sources(db: Session, viewer: Caller, paging: Paging) -> Sources:
    with mirrored(db) as mirror:
        rows, cursor = _counted(mirror.places, "source", mirror.places.meeting(Filters(), viewer), paging)
    return Sources(items=[Source(name=name, places=count) for name, count in rows], next=cursor)


@api.get("/areas", responses={200: AreaCounts})
def get_areas(query: AreaQuery) -> AreaCounts:
    """List the countries or cities of the places that meet the filters, in alphabetical order"""
    with reading() as db, mirrored(db) as mirror:
        places, mask = mirror.places, mirror.listed(query, caller())
        rows, cursor = _counted(places, "city_key" if query.by == "city" else "country", mask, query)
        names = _city_names(places, mask, [key for key, _ in rows]) if query.by == "city" else {}
    return AreaCounts(
        items=[AreaCount(name=names.get(key, key), places=count) for key, count in rows], next=cursor
    )
