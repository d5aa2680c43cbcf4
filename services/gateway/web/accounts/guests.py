"""What a guest did on a device where someone then signs in. It stays apart unless they claim it."""

from typing import Any

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from ....common.problems import Problem, Unavailable
from ..api import api, path
from ..feature import Feature, go_to, next_address
from ..places.finding import places_by_id
from ..visitor import held, leave
from .holdings import holdings

pages = Feature("guests", __name__, public=True, static_folder=None)


def _guest_data() -> Any:
    """The export of this browser's guest, if there is anything in it."""
    guest = held("guest")
    data = guest and api().find(path("users", guest.user_id))
    return data if data and any(count for _, count in holdings(data)) else None


@pages.app_template_global()
def guest_waiting() -> bool:
    """While a service is down the question waits: the guest is kept, and /you asks once it is back."""
    try:
        return bool(_guest_data())
    except Unavailable:
        return False


@pages.route("/you/guest", methods=["GET", "POST"])
def decide() -> ResponseReturnValue:
    member, data, destination = held("member"), _guest_data(), next_address("/you")
    if not (member and member.user_id and data):
        return go_to(destination)
    if (choice := request.form.get("choice")) not in ("add", "delete") or request.method != "POST":
        return render_template(
            "accounts/guest.html", data=data, holdings=holdings(data), destination=destination
        )
    if choice == "add":
        _copy(data, member.user_id)
    api().delete(path("users", data["user"]))
    leave("guest")
    flash("It is all in your account now." if choice == "add" else "The guest’s activity is deleted.")
    return go_to(destination)


def _copy(guest: Any, user_id: str) -> None:
    """Where both said something of a place, the account's word stands. Doing it twice does no harm."""
    user = path("users", user_id)
    own = api().find(user) or {}
    if guest["profile"] and not own.get("profile"):
        api().put(f"{user}/profile", factors=guest["profile"]["factors"])
    ends = [pair[end] for pair in guest["pairs"] for end in ("place", "similar_place")]
    shown = places_by_id([*ends, *(said["place"] for said in guest["ratings"] + guest["marks"])])
    for kind, field in (("ratings", "rating"), ("marks", "mark")):
        new = shown.keys() - {said["place"] for said in own.get(kind, [])}
        for said in guest[kind]:
            if said["place"] in new:
                api().put(user + path(kind, said["place"]), **{field: said[field]})
    for pair in guest["pairs"]:
        if {pair["place"], pair["similar_place"]} <= shown.keys():
            api().post("/pairs", user=user_id, **_part(pair, "place", "similar_place", "shown", "changes"))
    for suggestion in guest["suggestions"]:
        if suggestion["state"] == "pending":
            _suggest_again(user_id, suggestion)


def _suggest_again(user_id: str, suggestion: Any) -> None:
    try:
        api().post(
            "/suggestions",
            user=user_id,
            **_part(suggestion, "name", "type", "country", "city", "description"),
        )
    except Problem as refusal:
        if refusal.status != 409:
            raise
        flash(f"Your suggestion of {suggestion['name'][:60]} was left out. {refusal.detail[:120]}")


def _part(whole: Any, *names: str) -> dict[str, Any]:
    return {name: whole[name] for name in names}
