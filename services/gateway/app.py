"""The gateway's HTTP app."""

from flask import Response, g, request

from ..common.callers import SERVICE, Caller, bearer_token
from ..common.database import check_database
from ..common.peers import ask
from ..common.problems import answer
from ..common.settings import settings
from ..common.web import App, base_app
from . import model_routes
from .documentation import documentation
from .keys import key_holder
from .proxy import OWNERS, proxy
from .routes import api, operator_api
from .web.pages import pages

OPEN = {"alive", "readiness", documentation.name, pages.name}
"""The endpoints and blueprints that need no key."""
_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def _ready() -> None:
    check_database()
    for service in OWNERS:
        answer(ask(service, "GET", "/readyz", SERVICE, patience=5))


def _identify() -> None:
    if request.endpoint is None or (request.blueprint or request.endpoint) in OPEN:
        g.caller = Caller(role="guest", sources=settings().web_sources)
    else:
        g.caller = key_holder(bearer_token())


def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def create_app() -> App:
    app = base_app("gateway", _ready, api, operator_api, model_routes.operator_api)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(_identify)
    app.after_request(_protect)
    for blueprint in (proxy, documentation, pages):
        app.register_blueprint(blueprint)
    return app
