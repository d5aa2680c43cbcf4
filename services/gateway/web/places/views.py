"""Browsing places, and one place's page."""

from typing import Any

from flask import Response, render_template, request

from ....common.ids import fold
from ....common.problems import Unavailable
from ..api import api, path
from ..feature import Feature, from_htmx, throttled
from ..insights.limits import in_turn
from ..throttle import exploring
from ..visitor import current_user
from .finding import asked, browse, get_place, listed_countries, marks_on
from .likeness import with_reasons

PAGE_SIZE = 24

pages = Feature("places", __name__, public=True)


@pages.get("/places")
def search() -> str:
    filters = asked("q", "type", "country", "city")
    cities = []
    if "country" in filters:
        cities = [area["name"] for area in api().every("/areas", by="city", country=filters["country"])]
        # The menu still holds a city of the last country when another is chosen.
        if city := {fold(name): name for name in cities}.get(fold(filters.pop("city", ""))):
            filters["city"] = city
    found = browse(filters, PAGE_SIZE)
    shown = {"filters": filters, "found": found, "marks": marks_on(found["items"])}
    if from_htmx() and "cursor" in request.args:
        return render_template("places/found.html", **shown)
    return render_template("places/search.html", **shown, cities=cities, listed=listed_countries())


def _album(place_id: str) -> Any:
    """The page does without it while the profiler is down."""
    try:
        return api().get(path("places", place_id, "pictures"))["items"]
    except Unavailable:
        return []


@pages.get("/places/<place_id>")
def show(place_id: str) -> str:
    place, user = get_place(place_id), current_user()
    ratings = api().get(path("users", user, "ratings"), place=place_id)["items"] if user else []
    return render_template(
        "places/place.html",
        place=place,
        mark=marks_on([place]).get(place_id),
        rating=ratings[0]["rating"] if ratings else None,
        pictures=_album(place_id) if place["thumbnail"] else [],
    )


@pages.get("/places/<place_id>/lookalikes")
def lookalikes(place_id: str) -> str:
    found = api().get(path("places", place_id, "similar"), user=current_user())["items"]
    return render_template("places/lookalikes.html", lookalikes=with_reasons(get_place(place_id), found, 2))


@pages.get("/places/<place_id>/opinions")
def opinions(place_id: str) -> str:
    return render_template(
        "places/opinions.html", said=api().get(path("places", place_id, "opinions"), quotes=1, similar=0)
    )


@pages.get("/places/<place_id>/topics")
@throttled(exploring)
@in_turn()
def topics(place_id: str) -> str:
    return render_template("places/topics.html", found=api().get(path("places", place_id, "topics")))


@pages.get("/pictures/<picture_id>")
def picture(picture_id: str) -> Response:
    return api().send("GET", path("pictures", picture_id))


@pages.app_template_test()
def web_address(value: Any) -> bool:
    """An imported column may hold anything, `javascript:` included."""
    return isinstance(value, str) and value.lower().startswith(("https://", "http://"))
