"""The photo-cluster study: one group of photos a page, and one tap to rate it."""

from flask import Response, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ....common.problems import Problem
from ..api import api, path
from ..feature import Feature, go_to, throttled
from ..throttle import joining
from ..visitor import acting_user, current_user, writing_user
from .participant import participant_path

pages = Feature(
    "cluster_study", __name__, public=True, static_folder=None, url_prefix="/studies/photos/<study>"
)
_STUDIES = "cluster-studies"


@pages.app_template_filter()
def study_photo(api_path: str) -> str:
    *_, study, _, photo = api_path.split("/")
    return url_for("cluster_study.photo", study=study, photo=photo)


@pages.get("")
def welcome(study: str) -> str:
    cover, user = api().get(path(_STUDIES, study)), current_user()
    sheet = api().get(participant_path(_STUDIES, study, user)) if user and cover["state"] != "draft" else None
    return render_template("studies/cluster_welcome.html", study=study, cover=cover, sheet=sheet)


@pages.post("")
@throttled(joining)
def begin(study: str) -> ResponseReturnValue:
    sheet = api().get(participant_path(_STUDIES, study, acting_user()))
    return _go_on(study, sheet["next"])


@pages.get("/<int:position>")
def group(study: str, position: int) -> ResponseReturnValue:
    if not (user := current_user()):
        return _go_on(study, None)
    sheet = api().get(participant_path(_STUDIES, study, user))
    if sheet["state"] != "open":
        return _go_on(study, None)
    if not 1 <= position <= len(sheet["clusters"]):
        abort(404)
    return render_template("studies/cluster.html", study=study, sheet=sheet, position=position)


@pages.post("/<int:position>")
def rate(study: str, position: int) -> ResponseReturnValue:
    if not (user := writing_user()):
        raise Problem(409, "Open the study’s link and press Start first.")
    me = participant_path(_STUDIES, study, user)
    if all(cluster["rating"] is None for cluster in api().get(me)["clusters"]):
        joining.count()
    sheet = api().put(f"{me}/ratings/{position}", rating=request.form.get("rating", type=int))
    return _go_on(study, sheet["next"])


def _go_on(study: str, position: int | None) -> ResponseReturnValue:
    return go_to(
        url_for(".group", study=study, position=position) if position else url_for(".welcome", study=study)
    )


@pages.get("/photo/<photo>")
def photo(study: str, photo: str) -> Response:
    reply = api().send("GET", path(_STUDIES, study, "photos", photo))
    reply.headers["Cache-Control"] = "private, max-age=86400"
    return reply
