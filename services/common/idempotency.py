"""The `Idempotency-Key` header, with which a write that is sent again counts once.

The whole request runs in one transaction, and its reply is stored in that. So there is never a write without
its record or a record without its write, whatever dies meanwhile.
"""

import hashlib
import json
import re
import time
from collections.abc import Callable
from functools import cache, wraps
from io import BytesIO
from typing import Any, cast

from flask import Response, abort, g, make_response, request
from flask_openapi import OpenAPI
from flask_openapi.models import Parameter
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from .callers import caller
from .database import one_transaction
from .error_replies import error_reply
from .kept_replies import ReplyRow, find_reply, keep_reply
from .problems import Invalid, Problem

HEADER = "Idempotency-Key"
WRITES = {"POST", "PUT", "PATCH", "DELETE"}
WAIT_SECONDS = 5
_KEY = "^[!-~]{1,255}$"
_PARAMETER = Parameter.model_validate(
    {
        "name": HEADER,
        "in": "header",
        "required": False,
        "schema": {"type": "string", "pattern": _KEY},
        "description": "A new random value, such as a UUID. Sent again within 24 hours, the same request "
        "with the same key changes nothing and gets the first reply. Another request with it is refused.",
    }
)


def honour_idempotency_keys(app: OpenAPI, prefix: str) -> None:
    """Call it once the app has its own routes. Those that it only passes on come later."""
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule.startswith(prefix)]
    for endpoint in {rule.endpoint for rule in rules if WRITES & set(rule.methods or ())}:
        app.view_functions[endpoint] = _once(app.view_functions[endpoint])
    for operations in app.paths.values():
        for method in WRITES:
            operation = getattr(operations, method.lower())
            if operation and _PARAMETER not in (others := operation.parameters or []):
                operation.parameters = [*others, _PARAMETER]


def show_once(refusal: str) -> None:
    """For a view whose reply holds a secret. It is not stored, and a retry is told this instead."""
    g.shown_once = refusal


def _once(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def guarded(**path: Any) -> Any:
        if (key := request.headers.get(HEADER)) is None:
            return view(**path)
        if not re.fullmatch(_KEY, key):
            raise Invalid(f"{HEADER}: give 1 to 255 visible ASCII characters, such as a UUID.")
        reply_id, fingerprint = _hash(caller().model_dump_json(), key), _fingerprinter(key)
        with one_transaction() as db:
            if not _wait_for_turn(db, reply_id):
                return _still_running()
            if (first := find_reply(db, reply_id)) and first.request != fingerprint():
                raise Invalid(f"{HEADER}: this key was used for another request. Make a new one for each.")
            if first and first.body is not None:
                return _replay(first)
            reply = make_response(view(**path))
            if first or reply.status_code >= 300:
                abort(reply)  # Sends it, and undoes any write.
            # Postgres numbers a transaction at its first write. A POST that only reads leaves nothing.
            if db.scalar(select(func.pg_current_xact_id_if_assigned().is_not(None))):
                _keep(db, reply_id, fingerprint(), reply)
            return reply

    return guarded


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _fingerprinter(key: str) -> Callable[[], str]:
    """A form counts by its parts, as a client draws a new boundary each time that it sends one.

    The bytes are set aside before the view reads them, and hashed only if there is a record to make or match.
    """
    files = list(request.files.items(multi=True))
    names = [list(request.form.items(multi=True)), [(name, file.filename) for name, file in files]]
    contents = [
        request.query_string,
        request.get_data(),
        *(cast(BytesIO, file.stream).getvalue() for _, file in files),
    ]
    return cache(
        lambda: _hash(
            key, request.method, request.path, names, [hashlib.sha256(part).hexdigest() for part in contents]
        )
    )


def _wait_for_turn(db: Session, reply_id: str) -> bool:
    deadline = time.monotonic() + WAIT_SECONDS
    while not db.scalar(select(func.pg_try_advisory_xact_lock(func.hashtextextended(reply_id, 0)))):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _still_running() -> Response:
    reply = error_reply(Problem(409, f"A request with this {HEADER} is still under way. Try again shortly."))
    reply.headers["Retry-After"] = "2"
    return reply


def _replay(first: ReplyRow) -> Response:
    reply = Response(first.body, first.status, content_type=first.content_type)
    reply.headers["Idempotent-Replayed"] = "true"
    return reply


def _keep(db: Session, reply_id: str, fingerprint: str, reply: Response) -> None:
    said = reply.get_json(silent=True) or {}
    if "shown_once" in g:
        reply = error_reply(Problem(409, g.shown_once))
    # A participant's answers must go when they withdraw. Their steps can be repeated, so a retry is rerun.
    private = "participant" in (request.view_args or {})
    keep_reply(
        db,
        id=reply_id,
        request=fingerprint,
        user_id=None if private else said.get("user") or _named_user(),
        status=reply.status_code,
        content_type=reply.content_type,
        body=None if private else reply.get_data(),
    )


def _named_user() -> str | None:
    for given in (request.view_args, request.form, request.get_json(silent=True)):
        if isinstance(given, dict) and isinstance(name := given.get("user"), str) and name.strip():
            return caller().user_id(name.strip())
    return None
