"""The first page: pictures or a sentence in, a profile and places out."""

from typing import Any

from flask import render_template, request

from ...common.callers import caller
from ...common.factors import FACTORS
from ...common.peers import ask
from ...common.problems import Invalid, answer
from ...common.web import API
from ..proxy import relay
from .feature import Feature

PAGE_SIZE = 12

pages = Feature("pages", __name__, static_folder=None)
pages.before_request_funcs.clear()  # It stores nothing, and streams the pictures on unread.


def _post(service: str, path: str, body: dict[str, Any]) -> Any:
    return answer(ask(service, "POST", f"{API}{path}", caller(), json=body))


def _places(wish: dict[str, Any], **narrowing: Any) -> Any:
    return _post("places", "/recommendations", {**wish, **narrowing, "limit": PAGE_SIZE})


@pages.get("/")
def home() -> str:
    return render_template("first.html")


@pages.post("/profile/pictures")
def from_pictures() -> str:
    profile = answer(relay("profiler", f"{API}/profiles"))
    wish = {"factors": profile["factors"], "concepts": profile["concepts"]}
    return render_template("results.html", profile=profile, wish=wish, places=_places(wish))


@pages.post("/profile/sentence")
def from_sentence() -> str:
    wish = {"text": request.form.get("text", "").strip()}
    if not wish["text"]:
        raise Invalid("Write a few words about the trip you would like.")
    profile = _post("profiler", "/profiles/text", wish)
    return render_template("results.html", profile=profile, wish=wish, places=_places(wish))


@pages.post("/profile/places")
def more_places() -> str:
    """The page carries the profile with it, so nothing about a guest is stored."""
    form = request.form
    wish = {
        "factors": {name: form.get(name) for name in FACTORS} if FACTORS[0] in form else None,
        "concepts": form.getlist("concepts"),
        "text": form.get("text"),
    }
    narrowing = {name: form.get(name) or None for name in ("type", "country", "cursor")}
    return render_template(
        "places.html", places=_places(wish, **narrowing), continued=bool(narrowing["cursor"])
    )
