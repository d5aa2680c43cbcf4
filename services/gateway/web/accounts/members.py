"""Signing up, in and out, and new passwords."""

from flask import flash, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from ....common.problems import Problem
from ...accounts import (
    NAME_LENGTHS,
    PASSWORD_LENGTHS,
    change_password,
    check_password,
    create_account,
    find_account,
    name_key,
    new_user_id,
)
from ...keys import secret_hash
from ...sessions import find_session
from ..feature import Feature, go_to, next_address, throttled
from ..throttle import guessing_by_account, signing_in
from ..visitor import current_account, current_user, enter, held, leave
from .guests import guest_waiting

pages = Feature("members", __name__, public=True, static_folder=None)


@pages.context_processor
def _limits() -> dict[str, range]:
    return {"name_lengths": NAME_LENGTHS, "password_lengths": PASSWORD_LENGTHS}


def _credentials() -> tuple[str, str]:
    return request.form.get("name", ""), request.form.get("password", "")


@pages.route("/sign-up", methods=["GET", "POST"])
@throttled(signing_in)
def sign_up() -> ResponseReturnValue:
    if held("member"):
        return go_to("/you")
    if request.method != "POST":
        return render_template("accounts/sign_up.html")
    guest = current_user()
    user_id = guest or new_user_id()
    create_account(user_id, *_credentials())
    leave("guest")
    enter("member", user_id)
    flash("Your account is ready, with everything you had as a guest." if guest else "Your account is ready.")
    return go_to(next_address("/you"))


@pages.route("/sign-in", methods=["GET", "POST"])
@throttled(signing_in)
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("accounts/sign_in.html")
    name, password = _credentials()
    guessing_by_account.count(secret_hash(name_key(name)))
    account = check_password(name, password)
    waiting, destination = guest_waiting(), next_address("/you")
    session.clear()
    enter("member", account.user_id)
    return go_to(url_for("guests.decide", next=destination) if waiting else destination)


@pages.post("/sign-out")
def sign_out() -> Response:
    leave("member")
    session.clear()
    flash("You are signed out.")
    return go_to("/")


@pages.route("/you/password", methods=["GET", "POST"])
def new_password() -> ResponseReturnValue:
    if not (account := current_account()):
        return go_to(url_for(".sign_in", next=request.path))
    if request.method != "POST":
        return render_template("accounts/password.html", account=account)
    guessing_by_account.count(account.user_id)
    try:
        check_password(account.name, request.form.get("current", ""))
    except Problem as wrong:
        raise Problem(wrong.status, "That is not your current password.") from None
    change_password(account.user_id, request.form.get("password", ""))
    enter("member", account.user_id)
    flash("Your password is changed, and your other devices are signed out.")
    return go_to(url_for("you.data"))


@pages.route("/reset/<token>", methods=["GET", "POST"])
@throttled(signing_in)
def reset_password(token: str) -> ResponseReturnValue:
    link = find_session("reset", token)
    if not (link and (account := find_account(link.user_id or ""))):
        raise Problem(404, "This link has been used, or is too old. Ask the site’s owner for a new one.")
    if request.method != "POST":
        return render_template("accounts/reset.html", account=account)
    change_password(account.user_id, request.form.get("password", ""))
    session.clear()
    enter("member", account.user_id)
    flash("Your new password is set, and you are signed in.")
    return go_to("/you")
