"""Making a profile, adjusting it, and the places that follow from it."""

from typing import Any

from flask import render_template, request

from ....common.factors import FACTORS
from ....common.problems import Invalid
from ..api import Form, api, path, uploads
from ..bodies import takes_files
from ..feature import Feature, throttled
from ..places.finding import asked, listed_countries, marks_on
from ..throttle import profiling
from ..visitor import acting_user, current_user

PAGE_SIZE = 12
MOST_LOVED = 10

pages = Feature("profile", __name__, public=True)


def _wish() -> dict[str, Any]:
    """What the page knows beyond the stored profile. The sentence itself is never stored."""
    return {**asked("text", "type", "country"), "liked": request.form.getlist("liked")}


def _recommended() -> dict[str, Any]:
    wish = _wish()
    found = api().post(
        "/recommendations", **wish, **asked("cursor"), user=current_user(), limit=PAGE_SIZE, quotes=True
    )
    return {"wish": wish, "found": found, "marks": marks_on(found["items"])}


def _results(profile: Any) -> str:
    return render_template(
        "profile/results.html", profile=profile, listed=listed_countries(), **_recommended()
    )


@pages.get("/")
def home() -> str:
    user = current_user()
    if not (profile := user and api().find(path("users", user, "profile"))):
        return start()
    profile["concepts"] = profile["predicted"]["concepts"] if profile["predicted"] else []
    return render_template("profile/home.html", profile=profile, listed=listed_countries(), **_recommended())


@pages.get("/start")
def start() -> str:
    return render_template("profile/start.html", most_loved=MOST_LOVED)


@pages.post("/profile/pictures")
@takes_files
@throttled(profiling)
def from_pictures() -> str:
    form: Form = [*uploads("pictures"), ("aggregation", "rwa"), ("user", acting_user())]
    return _results(api().call("POST", "/profiles", form=form))


@pages.post("/profile/sentence")
def from_sentence() -> str:
    if not (text := asked("text")):
        raise Invalid("Write a few words about the trip you would like.")
    return _results(api().post("/profiles/text", **text, user=acting_user()))


@pages.get("/profile/loved")
def find_loved() -> str:
    filters = asked("q")
    return render_template(
        "profile/matches.html", filters=filters, found=api().get("/places", **filters, limit=4)
    )


@pages.post("/profile/loved")
def from_loved() -> str:
    loved = request.form.getlist("liked")
    if not 0 < len(loved) <= MOST_LOVED:
        raise Invalid(f"Search for a place you love, and tick it. You can pick up to {MOST_LOVED}.")
    profile = api().put(path("users", acting_user(), "profile", "places"), places=loved)
    for place_id in loved:
        api().put(path("users", acting_user(), "ratings", place_id), rating=5)
    return _results(profile)


@pages.post("/profile/factors")
def adjust() -> str:
    scores = {name: request.form.get(name, -1, type=int) for name in FACTORS}
    if not all(0 <= score <= 100 for score in scores.values()):
        raise Invalid("Each of the seven sliders goes from 0 to 100.")
    factors = {name: score / 100 for name, score in scores.items()}
    profile = api().put(path("users", acting_user(), "profile"), factors=factors)
    return render_template("profile/adjusted.html", profile=profile, **_recommended())


@pages.post("/profile/places")
def places() -> str:
    return render_template("profile/places.html", **_recommended())
