"""The gateway's part in exporting and erasing a user. Places does the rest, and documents the export."""

from urllib.parse import quote, urlencode

from flask import Blueprint, Response, jsonify, request

from ..common.callers import UserPath, caller
from ..common.database import transaction
from ..common.jobs import Job, add_job, wake
from ..common.problems import answer
from ..common.web import API, routes
from .accounts import find_account, forget_user
from .proxy import forward, relay

users = Blueprint("users", __name__, url_prefix=API)
api = routes("Users")


@users.get("/users/<user>")
def export_user(user: str) -> Response:
    if not (account := find_account(caller().user_id(user.strip()))):
        return forward("places")
    query = urlencode(request.args.to_dict() | {"or_empty": "true"})
    stored = answer(relay("places", f"{quote(request.path)}?{query}"))
    return jsonify(stored | {"account": {"name": account.name, "created_at": account.created_at.isoformat()}})


@api.delete("/users/<user>", responses={202: Job})
def erase_user(path: UserPath) -> tuple[Job, int]:
    """Erase a user from every service"""
    with transaction() as db:
        forget_user(db, path.user_id())
        row = add_job(db, "places.erase_user", {"user": path.user_id()}, owner=caller().user_source)
        job = Job.model_validate(row)
    wake(job)
    return job, 202
