"""What any user would be recommended, and why."""

from flask import render_template, request
from sqlalchemy import select

from ....common.database import transaction
from ....common.problems import Problem
from ...accounts import WEB_USERS, AccountRow, name_key
from ..accounts.operators import operator_api
from ..api import api, path
from ..places.finding import asked
from .guard import guarded

pages = guarded("users")
SHOWN = 12


@pages.get("/users")
def users() -> str:
    wanted = request.args.get("q", "").strip()
    found = operator_api().get("/users", q=_member(wanted) or wanted, cursor=request.args.get("cursor"))
    return render_template("operator/users.html", users=found)


def _member(name: str) -> str | None:
    if not name.isprintable():
        return None
    with transaction() as db:
        return db.scalar(select(AccountRow.user_id).where(AccountRow.name_key == name_key(name)))


@pages.get("/users/<id>")
def user(id: str) -> str:
    if not (found := operator_api().find(path("users", id))):
        raise Problem(404, f"There is no user “{id}”. One exists from their first profile, rating or pair.")
    return render_template("operator/user.html", user=found)


@pages.get("/users/<id>/places")
def places(id: str) -> str:
    """A visitor to these pages is asked for as the pages ask, so with their sources and their people."""
    asker = api() if id.startswith(f"{WEB_USERS}:") else operator_api()
    found = asker.post("/recommendations", user=id, limit=SHOWN, **asked("type", "country", "method"))
    return render_template("operator/user_places.html", found=found)
