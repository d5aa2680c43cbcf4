"""The names, filters and functions that every template can use."""

from collections.abc import Mapping
from typing import Any

from flask import Flask

from ...common.catalogue import PLACE_TYPES
from ...common.countries import all_countries, country_name
from ...common.factors import MEANINGS, TITLES
from .covers.views import cover_url
from .visitor import held


def whereabouts(place: Mapping[str, Any]) -> str:
    city = place.get("city") if place.get("city") != place["name"] else None
    country = country_name(place["country"]) if place.get("country") else None
    return ", ".join(dict.fromkeys(filter(None, (city, country))))


def strongest(factors: Mapping[str, float]) -> list[str]:
    """The factors' names, highest first."""
    return sorted(factors, key=lambda name: -factors[name])


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def percent(share: float) -> str:
    return f"{share:.0%}"


def add_vocabulary(app: Flask) -> None:
    for function in (country_name, whereabouts, strongest, counted, percent, cover_url):
        app.add_template_filter(function)
    app.jinja_env.globals.update(
        titles=TITLES, meanings=MEANINGS, place_types=PLACE_TYPES, countries=all_countries(), held=held
    )
