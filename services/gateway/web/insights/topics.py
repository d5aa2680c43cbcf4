"""What a topic board is of: a place's reviews, an area's, or failing those the catalogue's own words."""

from dataclasses import dataclass, field
from typing import Any

from ....common.countries import country_code, country_name
from ....common.problems import Invalid
from ..api import api
from ..places.finding import get_place

ENOUGH_REVIEWS = 20
"""For an area. With fewer, its places' descriptions say more."""
NAMESAKES = 6


@dataclass
class Subject:
    area: dict[str, str] = field(default_factory=dict)
    place: dict[str, Any] | None = None
    namesakes: list[dict[str, Any]] = field(default_factory=list)

    @property
    def name(self) -> str:
        kind = f"{self.area['type']}s" if "type" in self.area else "places"
        where = self.area.get("city") or ("country" in self.area and country_name(self.area["country"]))
        return f"{kind} in {where}" if where else f"{kind} everywhere"


def subject_of(query: dict[str, str]) -> Subject:
    """`where` is a city if the catalogue has one of that name, and otherwise the name of a place."""
    if query.get("place"):
        return Subject(place=get_place(query["place"]))
    area = {name: query[name] for name in ("country", "type") if query.get(name)}
    if "country" in area:
        try:
            area["country"] = country_code(area["country"])
        except ValueError:
            raise Invalid("Choose a country from the list.") from None
    if not (where := query.get("where")):
        return Subject(area)
    if found := api().get("/places", city=where, limit=1, **area)["items"]:
        return Subject(area | {"city": found[0]["city"]})
    if found := api().get("/places", q=where, limit=NAMESAKES, **area)["items"]:
        return Subject(place=found[0], namesakes=found[1:])
    return Subject(area | {"city": where})


def board_of(subject: Subject, descriptions: bool) -> dict[str, Any]:
    """A place with no reviews gets the descriptions of its country, which becomes the subject's area."""
    reviews = None
    if not descriptions:
        reviews = find_board("reviews", **({"place": subject.place["id"]} if subject.place else subject.area))
        if reviews["read"] >= (1 if subject.place else ENOUGH_REVIEWS):
            return reviews
    if subject.place and subject.place["country"]:
        subject.area = {"country": subject.place["country"]}
    described = find_board("descriptions", **subject.area)
    return reviews if reviews and reviews["read"] > described["read"] else described


def find_board(of: str, **wanted: Any) -> dict[str, Any]:
    return {"of": of, **api().post("/text/topics/board", of=of, **wanted)}
