"""From Wikivoyage's articles to places, each with its attribution."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urljoin

from ...common.countries import country_code
from ...common.ids import fold, sourced_id
from ..catalogue import PlaceFields
from .wikitext import Article


def country_titled(title: str) -> str | None:
    if len(title) > 3:  # A shorter title could pass for an ISO code.
        with suppress(ValueError):
            return country_code(title.removesuffix(" (country)"))
    return None


def _city_name(title: str) -> str:
    return title.partition("/")[0].partition(" (")[0]


def _credit(article: Article, api_url: str) -> dict[str, str]:
    # No revision number: every edit of a page would then change all its places.
    return {
        "link": urljoin(api_url, f"/wiki/{quote(article.title.replace(' ', '_'))}"),
        "attribution": f'Wikivoyage contributors, "{article.title}"',
        "licence": "CC BY-SA 4.0",
        "licence_link": "https://creativecommons.org/licenses/by-sa/4.0/",
    }


def destination(article: Article, source: str, api_url: str) -> PlaceFields:
    latitude, longitude = article.point()
    return PlaceFields(
        id=sourced_id(source, article.title),
        source=source,
        name=article.title.rpartition("/")[2].partition(" (")[0],
        type="destination",
        city=_city_name(article.title),
        description=article.summary(),
        latitude=latitude,
        longitude=longitude,
        attributes=_credit(article, api_url),
    )


def listed_places(article: Article, city: str, source: str, api_url: str) -> list[PlaceFields]:
    """A listing is known by its Wikidata item, else by its page and name."""
    listings = [(fold(listing.name) or listing.name, listing) for listing in article.listings()]
    items = {name: listing.details["wikidata"] for name, listing in listings if "wikidata" in listing.details}
    district = {} if article.title == city else {"district": article.title.removeprefix(f"{city}/")}
    country = country_titled(article.title)
    return [
        PlaceFields(
            id=sourced_id(
                source, listing.details.get("wikidata") or items.get(name, f"{article.title}/{name}")
            ),
            source=source,
            name=listing.name,
            type=listing.type,
            city=_city_name(city),
            country=country,
            description=listing.description,
            latitude=listing.point[0],
            longitude=listing.point[1],
            attributes=listing.details | district | _credit(article, api_url),
        )
        for name, listing in listings
    ]


def merged(places: Iterable[PlaceFields], country: str | None) -> list[PlaceFields]:
    """One place for each id, whatever order the pages came in: the fullest, with gaps filled by the rest."""
    fields: dict[str, dict[str, Any]] = {}
    for place in sorted(places, key=lambda place: (-len(place.description or ""), place.model_dump_json())):
        fields[place.id] = place.model_dump(exclude_none=True) | fields.get(place.id, {})
    return [PlaceFields.model_validate({"country": country} | known) for known in fields.values()]
