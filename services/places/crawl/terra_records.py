"""From the records of TripAdvisor's Terra API to places and reviews. Other fields are never read."""

import datetime
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, Field

from ...common.catalogue import PlaceType
from ...common.countries import country_code
from ...common.ids import fold, sourced_id
from ...common.reviews import ReviewFields
from ..catalogue import PlaceFields

Count = Annotated[int, Field(ge=0, lt=2**31)]
CATEGORIES: dict[str, PlaceType] = {"ATTRACTION": "attraction", "HOTEL": "hotel", "RESTAURANT": "restaurant"}
_TOP_LEVELS: dict[str | None, PlaceType] = {
    "Accommodation": "hotel",
    "Eat & Drink": "restaurant",
    "Attraction": "attraction",
    "Experience": "attraction",
}


def _at(*path: str | int) -> Any:
    return Field(None, validation_alias=AliasPath(str(path[0]), *path[1:]))


class Listing(BaseModel):
    """A page of results. Its items are read one by one, so that a bad one spoils no other."""

    data: list[Any]
    total: int | None = _at("pagination", "total_elements")
    pages: int | None = _at("pagination", "total_pages")


class Wording(BaseModel):
    value: str = ""
    language: str | None = None
    primary: bool | None = None


def _pick(wordings: list[Wording], language: str | None = None) -> Wording:
    """The wording in a language, else the original, else the first."""
    return min(
        (wording for wording in wordings if wording.value.strip()),
        key=lambda wording: (
            not (language and (wording.language or "")[:2] == language),
            not wording.primary,
        ),
        default=Wording(),
    )


class Category(BaseModel):
    display_name: str = ""
    hierarchy: str = ""
    top_level_category: str | None = None
    parent_category: Category | None = None

    def lineage(self) -> list[str]:
        parents = self.parent_category.lineage() if self.parent_category else []
        return [self.display_name, *self.hierarchy.split(" > "), *parents]


class Ranking(BaseModel):
    rank: Count | None = None
    total: Count | None = None
    geo_id: int | None = None


class Location(BaseModel):
    id: int
    geo: str | None = None
    geo_id: int | None = None
    names: list[Wording]
    descriptions: list[Wording] = []
    categories: list[Category] = []
    rankings: list[Ranking] = []
    price_level: str | None = None
    status: str | None = _at("status", "value")
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = _at("coordinates", "latitude")
    longitude: Annotated[float, Field(ge=-180, le=180)] | None = _at("coordinates", "longitude")
    rating: Annotated[float, Field(ge=0, le=5)] | None = _at("traveler_ratings", "overall", "rating")
    review_count: Count | None = _at("traveler_ratings", "overall", "count")
    rating_icon: str | None = _at("traveler_ratings", "overall", "icon_url")
    town: str | None = _at("addresses", 0, "city")
    country: str | None = _at("addresses", 0, "country_code")
    address: str | None = _at("addresses", 0, "formatted")
    hours: list[str] | None = _at("opening_hours", "formatted")
    link: str | None = _at("urls", "tripadvisor", "main")
    website: str | None = _at("urls", "official")

    def place(self, source: str, searched: str, country: str | None) -> PlaceFields:
        name = " ".join(_pick(self.names, "en").value.split())[:300]
        if not name:
            raise ValueError("it has no name")
        with suppress(ValueError):
            country = country_code(self.country or "")
        # Of the ranks in its own town, the widest: among all restaurants, not among the pizzerias.
        ranking = max(
            self.rankings, key=lambda each: (each.geo_id == self.geo_id, each.total or 0), default=Ranking()
        )
        attributes = {
            "link": self.link,
            "website": self.website,
            "address": self.address,
            "price": self.price_level,
            "hours": "; ".join(self.hours or []),
            "tags": ", ".join(filter(None, (category.display_name for category in self.categories))),
            "status": self.status == "TEMPORARILY_CLOSED" and "temporarily closed",
            "rating_icon": self.rating_icon,
            "attribution": "Tripadvisor",
            "licence": "The operator's contract with Tripadvisor",
        }
        return PlaceFields(
            id=sourced_id(source, str(self.id)),
            source=source,
            name=name,
            type=self._type(searched),
            city=self.geo or self.town,
            country=country,
            description=_pick(self.descriptions, "en").value.strip() or None,
            rating=self.rating or None,
            ranking=ranking.rank or None,
            ranking_out_of=ranking.total or None,
            review_count=self.review_count,
            latitude=self.latitude,
            longitude=self.longitude,
            attributes={name: value for name, value in attributes.items() if value},
        )

    def _type(self, searched: str) -> PlaceType:
        """Terra has no filter for shops; they are attractions whose first category falls under Shopping."""
        first = self.categories[0] if self.categories else Category()
        if "shopping" in map(fold, first.lineage()):
            return "shop"
        return _TOP_LEVELS.get(first.top_level_category, CATEGORIES[searched])


class Hit(BaseModel):
    location: Location


class TerraReview(BaseModel):
    """Its `user` is personal data, and is left unread."""

    id: int
    rating: float | None = None
    title: list[Wording] = []
    text: list[Wording]
    publish_ts: datetime.datetime | None = None

    def review(self, source: str, location: int) -> ReviewFields:
        text = _pick(self.text)
        return ReviewFields(
            id=sourced_id(source, str(self.id)),
            source=source,
            place=sourced_id(source, str(location)),
            title=_pick(self.title).value.strip() or None,
            text=text.value.strip(),
            stars=self.rating,
            date=self.publish_ts.date() if self.publish_ts else None,
            language=text.language,
        )
