"""The gateway's part in erasing a user. The places service sees to the rest, and documents the route."""

from flask import Blueprint, Response

from ..common.callers import caller
from ..common.web import API
from .accounts import forget_user
from .proxy import forward

users = Blueprint("users", __name__, url_prefix=API)


@users.delete("/users/<user>")
def erase_user(user: str) -> Response:
    reply = forward("places")
    if reply.status_code == 202:
        forget_user(caller().user_id(user.strip()))
    return reply
