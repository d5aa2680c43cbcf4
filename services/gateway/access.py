"""Who may come in: every request needs a key, unless its route is listed here or is a page."""

import re
from functools import cache

from flask import Flask, Response, g, request
from flask_cors import CORS

from ..common.callers import Caller, bearer_token
from ..common.problems import Problem
from ..common.settings import settings
from ..common.web import API
from .documentation import documentation
from .keys import find_key
from .throttle import Throttle
from .web.api import CALLER_KEY
from .web.site import is_page

OPEN = {"alive", "readiness", documentation.name}
"""The endpoints and blueprints that need no key. A page's Feature says who may see it."""
wrong_keys = Throttle("requests with a wrong key", "300/minute")


@cache
def _client_requests() -> Throttle:
    return Throttle("requests with this key", settings().rate_limit)


def _key_holder(key: str) -> Caller:
    if not key:
        raise Problem(401, "Send an API key as `Authorization: Bearer KEY`; `roamkin keys create` makes one.")
    if not (found := find_key(key)):
        # Only after the look-up, so that nobody can lock out the good keys that share their address.
        wrong_keys.count()
        raise Problem(401, "This API key is unknown or has been revoked.")
    key_id, holder = found
    if holder.role != "operator":
        _client_requests().count(key_id)
    return holder


def _identify() -> None:
    if CALLER_KEY in request.environ:
        g.caller = request.environ[CALLER_KEY]
    elif request.endpoint is None or (request.blueprint or request.endpoint) in OPEN or is_page():
        g.caller = Caller(role="guest", sources=settings().web_sources)
    else:
        g.caller = _key_holder(bearer_token())


def _answer_preflight() -> Response | None:
    """A browser asks first, and without the key."""
    asking = request.method == "OPTIONS" and request.path.startswith(f"{API}/")
    return Response(status=204) if asking else None


def _let_in(app: Flask, origins: list[str]) -> None:
    """The API alone, and without credentials: other sites never act with a visitor's cookies."""
    app.before_request(_answer_preflight)
    CORS(
        app,
        resources=re.compile(f"{API}/"),
        # Flask-CORS would take some origins for patterns.
        origins=[re.compile(re.escape(origin.rstrip("/")), re.IGNORECASE) for origin in origins],
        allow_headers=["Authorization", "Content-Type", "Idempotency-Key", "If-None-Match", "X-Request-Id"],
        expose_headers=["Content-Disposition", "ETag", "Idempotent-Replayed", "Retry-After", "X-Request-Id"],
        max_age=3600,
        always_send=False,
    )


def control_access(app: Flask) -> None:
    if origins := settings().cors_origins:
        _let_in(app, origins)
    app.before_request(_identify)
