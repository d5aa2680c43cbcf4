"""The gateway's part in exporting and erasing a user. Places does the rest, and documents the routes."""

from urllib.parse import quote, urlencode

from flask import Blueprint, Response, jsonify, request

from ..common.callers import caller
from ..common.problems import answer
from ..common.web import API
from .accounts import find_account, forget_user
from .proxy import forward, relay

users = Blueprint("users", __name__, url_prefix=API)


@users.get("/users/<user>")
def export_user(user: str) -> Response:
    if not (account := find_account(caller().user_id(user.strip()))):
        return forward("places")
    query = urlencode(request.args.to_dict() | {"or_empty": "true"})
    stored = answer(relay("places", f"{quote(request.path)}?{query}"))
    return jsonify(stored | {"account": {"name": account.name, "created_at": account.created_at.isoformat()}})


@users.delete("/users/<user>")
def erase_user(user: str) -> Response:
    reply = forward("places")
    if reply.status_code == 202:
        forget_user(caller().user_id(user.strip()))
    return reply
