"""The question and its answer."""

from typing import Any

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from ....common.catalogue import PLACE_TYPES
from ....common.countries import country_code, country_name
from ....common.ids import fold
from ....common.problems import Invalid, Problem
from ..api import api, path
from ..feature import Feature, go_to
from ..places.finding import asked, get_place, listed_countries
from ..places.likeness import FEATURE_TITLES, with_reasons

_EXAMPLES = [("Palace of Versailles", "KR"), ("Venice", "CN"), ("Eiffel Tower", "JP"), ("Bondi Beach", "BR")]
_WITH_ARTICLE = {"BS", "CD", "CG", "GM", "KM", "MV", "NL", "PH", "SC"}

pages = Feature("twins", __name__, public=True)


@pages.app_template_filter()
def twin_title(place: Any, country: str) -> str:
    name = country_name(country)
    article = country in _WITH_ARTICLE or name.startswith("United") or name.endswith(("Islands", "Republic"))
    return f"{place['name'].removeprefix('The ')} of {'the ' * article}{name}"


def _matches() -> list[Any]:
    """Sights come first: whoever types "Versailles" means the palace, not the restaurant of that name."""
    if not (filters := asked("q")):
        return []

    def distance(place: Any) -> tuple[bool, bool]:
        inside_a_word = f" {fold(filters['q'])}" not in f" {fold(place['name'])}"
        return inside_a_word, place["type"] not in ("attraction", "destination")

    found = api().get("/places", **filters)["items"]
    return sorted(found, key=distance)[:4]


@pages.get("/twin")
def ask() -> str:
    listed = listed_countries()
    examples = [
        (place, country)
        for name, country in _EXAMPLES
        if country in dict(listed)
        for place in api().get("/places", q=name, limit=1)["items"]
    ]
    found = [get_place(request.args["place"])] if asked("place") else []
    words = found[0]["name"][:200].strip() if found else ""
    return render_template("twins/ask.html", listed=listed, examples=examples, found=found, words=words)


@pages.get("/twin/matches")
def matches() -> str:
    return render_template("twins/matches.html", found=_matches(), words=asked("q").get("q", ""))


@pages.get("/twin/find")
def find() -> ResponseReturnValue:
    told = asked("q", "matched", "place", "country")
    # Someone who types fast can send the form while it still lists the matches of their earlier words.
    ticked = told.get("place") if told.get("q") == told.get("matched") else None
    if not (place_id := ticked or next((place["id"] for place in _matches()), None)):
        raise Invalid("We know no place by that name. Try another spelling.")
    if "country" not in told:
        raise Invalid("Choose a country.")
    return go_to(url_for(".answer", place_id=place_id, country=told["country"]))


@pages.get("/twin/<place_id>/<country>")
def answer(place_id: str, country: str) -> str:
    """No user is named, so that everyone who follows the link sees the same answer."""
    try:
        country = country_code(country)
    except ValueError:
        raise Problem(404, "We know no such country.") from None
    place, target = get_place(place_id), path("places", place_id, "similar")
    found = (
        api().get(target, country=country, limit=5)["items"]
        or api().get(target, country=country, limit=5, type=list(PLACE_TYPES))["items"]
    )
    return render_template(
        "twins/answer.html",
        place=place,
        country=country,
        found=with_reasons(place, found),
        listed=listed_countries(),
        feature_titles=FEATURE_TITLES,
    )
