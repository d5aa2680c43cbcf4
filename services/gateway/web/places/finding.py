"""The catalogue as several pages read it."""

from collections.abc import Iterable
from itertools import batched
from typing import Any

from flask import request

from ....common.countries import country_name
from ....common.ids import fold
from ..api import api, path
from ..visitor import current_user

_IDS_A_CALL = 100


def get_place(place_id: str) -> Any:
    return api().get(path("places", place_id))


def places_by_id(place_ids: Iterable[str]) -> dict[str, Any]:
    """In the order given, less those that the pages do not show."""
    ids = list(dict.fromkeys(place_ids))
    found: dict[str, Any] = {}
    for some in batched(ids, _IDS_A_CALL):
        page = api().get("/places", id=list(some), limit=_IDS_A_CALL)
        found |= {place["id"]: place for place in page["items"]}
    return {place_id: found[place_id] for place_id in ids if place_id in found}


def asked(*names: str) -> dict[str, str]:
    """Those of the request's fields that are filled in."""
    return {name: value for name in names if (value := request.values.get(name, "").strip())}


def browse(filters: dict[str, str], limit: int) -> Any:
    """With nothing to narrow the world down, a varied choice is a better start than the letter A."""
    cursor = request.args.get("cursor")
    if filters.keys() - {"type"}:
        return api().get("/places", **filters, limit=limit, cursor=cursor)
    page = api().post("/recommendations", **filters, limit=limit, cursor=cursor)
    return page | {"items": [place | {"reasons": []} for place in page["items"]]}


def listed_countries() -> list[tuple[str, str]]:
    """The codes and names of the countries that have places."""
    named = ((area["name"], country_name(area["name"])) for area in api().every("/areas"))
    return sorted(named, key=lambda country: fold(country[1]))


def marks_on(places: Iterable[Any]) -> dict[str, str]:
    """Which of these the visitor has saved or dismissed."""
    ids, user = [place["id"] for place in places], current_user()
    marks = api().every(path("users", user, "marks"), place=ids) if user and ids else ()
    return {mark["place"]: mark["mark"] for mark in marks}
