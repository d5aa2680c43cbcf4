"""The gateway's HTTP app."""

from flask import Response, g, request
from werkzeug.middleware.proxy_fix import ProxyFix

from ..common.callers import SERVICE, Caller, bearer_token
from ..common.database import check_database
from ..common.peers import ask
from ..common.problems import answer
from ..common.settings import settings
from ..common.web import App, base_app
from . import health, model_routes
from .documentation import documentation
from .keys import key_holder
from .proxy import OWNERS, proxy
from .routes import api, operator_api
from .user_routes import users
from .web.api import CALLER_KEY
from .web.site import add_pages, is_page

OPEN = {"alive", "readiness", documentation.name}
"""The endpoints and blueprints that need no key, besides the pages."""
_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def _ready() -> None:
    check_database()
    for service in OWNERS:
        answer(ask(service, "GET", "/readyz", SERVICE, patience=5))


def _identify() -> None:
    if CALLER_KEY in request.environ:
        g.caller = request.environ[CALLER_KEY]
    elif request.endpoint is None or (request.blueprint or request.endpoint) in OPEN or is_page():
        g.caller = Caller(role="guest", sources=settings().web_sources)
    else:
        g.caller = key_holder(bearer_token())


def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def create_app() -> App:
    app = base_app("gateway", _ready, api, operator_api, model_routes.operator_api, health.operator_api)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(_identify)
    app.after_request(_protect)
    for blueprint in (proxy, users, documentation):
        app.register_blueprint(blueprint)
    add_pages(app)
    if proxies := settings().trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=proxies, x_proto=proxies, x_host=proxies)  # type: ignore[method-assign]
    return app
