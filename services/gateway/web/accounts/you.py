"""A visitor's own places, and their data: to see, download or delete."""

import json
from typing import Any

from flask import flash, render_template, request, session
from werkzeug import Response

from ....common.problems import Invalid, Unavailable
from ..api import api, path
from ..feature import Feature, go_to
from ..places.finding import marks_on, places_by_id
from ..visitor import current_account, current_user, held, leave
from .holdings import holdings

PAGE_SIZE = 24
_LISTS: dict[str, tuple[str, dict[str, str]]] = {
    "saved": ("marks", {"mark": "saved"}),
    "rated": ("ratings", {}),
    "dismissed": ("marks", {"mark": "dismissed"}),
}

pages = Feature("you", __name__, public=True, static_folder=None)
pages.add_app_template_global(current_account)


def _listed(kind: str, **filters: str) -> Any:
    if not (user := current_user()):
        return {"items": [], "next": None}
    return api().get(path("users", user, kind), **filters, limit=PAGE_SIZE, cursor=request.args.get("cursor"))


@pages.get("/you", defaults={"shelf": "saved"})
@pages.get("/you/<any(rated, dismissed):shelf>")
def places(shelf: str) -> str:
    kind, filters = _LISTS[shelf]
    page = _listed(kind, **filters)
    found = places_by_id(said["place"] for said in page["items"])
    return render_template(
        "accounts/places.html", shelf=shelf, page=page, found=found, marks=marks_on(found.values())
    )


@pages.get("/you/added")
def suggestions() -> str:
    return render_template("accounts/suggestions.html", page=_listed("suggestions"))


def _export() -> dict[str, Any]:
    user = current_user()
    return (api().find(path("users", user)) or {"user": user}) if user else {}


def _written(export: dict[str, Any]) -> str:
    return json.dumps(export, ensure_ascii=False, indent=2)


@pages.get("/you/data")
def data() -> str:
    try:
        export = _export()
    except Unavailable:
        return render_template("accounts/data.html", export={"user": current_user()}, unreadable=True)
    return render_template(
        "accounts/data.html", export=export, holdings=holdings(export), written=_written(export)
    )


@pages.get("/you/data.json")
def download() -> Response:
    headers = {"Content-Disposition": "attachment; filename=roamkin-data.json"}
    return Response(_written(_export()), headers=headers, mimetype="application/json")


@pages.post("/you/delete")
def delete() -> Response:
    if "sure" not in request.form:
        raise Invalid("Tick the box to confirm that everything should go.")
    if not (user := current_user()):
        raise Invalid("You are not signed in any more. Sign in again to delete your account.")
    if request.form["sure"] != user:
        raise Invalid("Someone else is signed in here now. Reload the page to see whose data this is.")
    api().delete(path("users", user))
    leave("member" if held("member") else "guest")
    session.clear()
    flash("Your data is being deleted. Nothing more is needed from you.")
    return go_to("/")
