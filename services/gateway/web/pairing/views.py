"""Picking a place, choosing its look-alike, and what follows from a visitor's pairs."""

from typing import Any

from flask import flash, render_template, request, session, url_for
from werkzeug import Response

from ..api import api, path
from ..feature import Feature, from_htmx, go_to, next_address
from ..places.finding import asked, browse, get_place, listed_countries, places_by_id
from ..visitor import acting_user, current_user
from .weights import weights

PAGE_SIZE = 18
SUGGESTIONS = 4
MOST_CHANGES = 49
"""A pair can record 200 places as shown."""

pages = Feature("pairing", __name__, public=True)


def _pairs(limit: int, cursor: str | None = None) -> Any:
    """The visitor's pairs, newest first, each with its two places as `ends`."""
    if not (user := current_user()):
        return {"items": [], "next": None}
    page = api().get(path("users", user, "pairs"), limit=limit, cursor=cursor)
    places = places_by_id(pair[end] for pair in page["items"] for end in ("place", "similar_place"))
    for pair in page["items"]:
        pair["ends"] = [places.get(pair["place"]), places.get(pair["similar_place"])]
    return page | {"items": [pair for pair in page["items"] if all(pair["ends"])]}


def _cognition() -> Any:
    return api().get(path("users", user, "cognition")) if (user := current_user()) else None


@pages.get("/pair")
def pick() -> str:
    filters = asked("q", "type", "country")
    if from_htmx() and "cursor" in request.args:
        return render_template("pairing/known.html", filters=filters, found=browse(filters, PAGE_SIZE))
    latest = next(iter(_pairs(1)["items"]), None)
    if latest and not request.args and latest["ends"][0]["country"]:
        filters = {"country": latest["ends"][0]["country"]}
    unfinished = session.get("pairing", {})
    cognition = _cognition()
    return render_template(
        "pairing/pick.html",
        filters=filters,
        found=browse(filters, PAGE_SIZE),
        listed=listed_countries(),
        latest=latest,
        cognition=cognition,
        weights=weights(cognition, session.get("alpha_before")),
        unfinished=unfinished and api().find(path("places", unfinished["place"])),
        changes=unfinished.get("changes"),
    )


@pages.get("/pair/<place_id>")
def choose(place_id: str) -> str:
    place = get_place(place_id)
    changes = min(max(request.args.get("changes", 0, type=int), 0), MOST_CHANGES)
    found = api().get(
        path("places", place_id, "similar"), user=current_user(), limit=SUGGESTIONS * (changes + 1)
    )
    changes = min(changes, max(len(found["items"]) - 1, 0) // SUGGESTIONS)
    session["pairing"] = {
        "place": place_id,
        "changes": changes,
    }  # In the browser's cookie, not on the server.
    return render_template(
        "pairing/choose.html",
        place=place,
        offered=found["items"][SUGGESTIONS * changes :],
        shown=[other["id"] for other in found["items"]],
        changes=changes,
        others=bool(found["next"]) and changes < MOST_CHANGES,
    )


@pages.get("/pair/<place_id>/own")
def find_own(place_id: str) -> str:
    filters = asked("q")
    found = api().get("/places", **filters, limit=9)["items"]
    return render_template(
        "pairing/own.html", filters=filters, found=[one for one in found if one["id"] != place_id][:8]
    )


@pages.post("/pair/<place_id>")
def record(place_id: str) -> Response:
    before = _cognition()
    api().post(
        "/pairs",
        user=acting_user(),
        place=place_id,
        shown=request.form.getlist("shown"),
        **asked("similar_place", "changes"),
    )
    session.pop("pairing", None)
    session["alpha_before"] = before and before["alpha"]
    return go_to(url_for(".pick"))


@pages.post("/pairs/<int:number>/undo")
def undo(number: int) -> Response:
    before = _cognition()
    # A second tap finds the pair gone already.
    if before and api().unless_missing("DELETE", path("users", before["user"], "pairs", number)):
        session["alpha_before"] = before["alpha"]
    flash("That pair is undone.")
    return go_to(next_address(url_for(".pick")))


@pages.get("/pair/like-minded")
def like_minded() -> str:
    user = current_user()
    found = api().get(path("users", user, "neighbors", "places"), limit=4)["items"] if user else []
    return render_template("pairing/like_minded.html", found=found)


@pages.get("/you/pairs")
def history() -> str:
    return render_template("pairing/history.html", pairs=_pairs(30, request.args.get("cursor")))
