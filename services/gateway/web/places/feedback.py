"""Rating, saving, dismissing and suggesting places."""

from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ..api import api, path
from ..feature import Feature, go_to, throttled
from ..throttle import suggesting
from ..visitor import acting_user
from .finding import asked, get_place

pages = Feature("feedback", __name__, public=True, static_folder=None)


@pages.post("/places/<place_id>/rating")
def rate(place_id: str) -> str:
    place, rating = get_place(place_id), asked("rating").get("rating")
    target = path("users", acting_user(), "ratings", place_id)
    if rating is not None:
        rating = api().put(target, rating=rating)["rating"]
    else:
        api().unless_missing("DELETE", target)
    return render_template("places/rating.html", place=place, rating=rating)


@pages.post("/places/<place_id>/mark")
def mark(place_id: str) -> str:
    place, kind = get_place(place_id), request.form.get("mark")
    target = path("users", acting_user(), "marks", place_id)
    if kind:
        api().put(target, mark=kind)
    else:
        api().delete(target)
    return render_template("places/marks.html", place=place, mark=kind)


@pages.route("/places/suggest", methods=["GET", "POST"])
@throttled(suggesting)
def suggest() -> ResponseReturnValue:
    told = asked("name", "type", "country", "city", "description")
    if request.method != "POST":
        return render_template("places/suggest.html", told=told)
    suggestion = api().post("/suggestions", user=acting_user(), **told)
    flash(f"Thank you. {suggestion['name']} will appear once it has been checked.")
    return go_to(url_for("you.suggestions"))
