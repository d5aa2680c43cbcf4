"""The gateway's part in exporting and erasing a user. Places does the rest, and documents the routes."""

from flask import Blueprint, Response, jsonify

from ..common.callers import caller
from ..common.web import API
from .accounts import find_account, forget_user
from .proxy import forward

users = Blueprint("users", __name__, url_prefix=API)


@users.get("/users/<user>")
def export_user(user: str) -> Response:
    reply = forward("places")
    if reply.status_code not in (200, 404) or not (account := find_account(caller().user_id(user.strip()))):
        return reply
    stored = reply.get_json() if reply.status_code == 200 else {"user": account.user_id}
    return jsonify(stored | {"account": {"name": account.name, "created_at": account.created_at.isoformat()}})


@users.delete("/users/<user>")
def erase_user(user: str) -> Response:
    reply = forward("places")
    if reply.status_code == 202:
        forget_user(caller().user_id(user.strip()))
    return reply
