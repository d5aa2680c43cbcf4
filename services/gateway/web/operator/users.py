"""Finding a user, what they would be recommended, and a way back in for a member."""

from flask import render_template, request

from ....common.problems import Problem
from ...accounts import WEB_USERS, account_named
from ..accounts.operators import operator_api
from ..api import api, path
from ..places.finding import asked
from .guard import guarded

pages = guarded("users")
SHOWN = 12


@pages.get("/users")
def users() -> str:
    wanted = request.args.get("q", "").strip()
    member = account_named(wanted)
    found = operator_api().get(
        "/users", q=member.user_id if member else wanted, cursor=request.args.get("cursor")
    )
    return render_template("operator/users.html", users=found)


@pages.post("/password-reset")
def reset_password() -> str:
    reset = operator_api().post("/password-resets", name=request.form.get("name", ""))
    return render_template("operator/reset_link.html", reset=reset)


@pages.get("/users/<id>")
def user(id: str) -> str:
    if not (found := operator_api().find(path("users", id), partial="true")):
        raise Problem(404, f"There is no user “{id}”. One exists from their first profile, rating or pair.")
    return render_template("operator/user.html", user=found)


@pages.get("/users/<id>/places")
def places(id: str) -> str:
    """A visitor to these pages is asked for as the pages ask, so with their sources and their people."""
    asker = api() if id.startswith(f"{WEB_USERS}:") else operator_api()
    found = asker.post("/recommendations", user=id, limit=SHOWN, **asked("type", "country", "method"))
    return render_template("operator/user_places.html", found=found)
