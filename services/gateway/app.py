"""The gateway's HTTP app."""

from flask import Response
from werkzeug.middleware.proxy_fix import ProxyFix

from ..common.database import check_database
from ..common.settings import settings
from ..common.web import App, base_app
from . import health, member_routes, model_routes, routes, user_routes
from .access import control_access
from .admission import add_admission
from .documentation import documentation
from .metrics import add_metrics
from .proxy import OWNERS, proxy
from .web.site import add_pages

_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def _ready() -> None:
    check_database()
    for service in OWNERS:
        health.check_service(service)


def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def create_app() -> App:
    for_operators = (module.operator_api for module in (routes, member_routes, model_routes, health))
    app = base_app("gateway", _ready, routes.api, user_routes.api, *for_operators)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    add_admission(app)
    add_metrics(app)
    control_access(app)
    app.after_request(_protect)
    for blueprint in (proxy, user_routes.users, documentation):
        app.register_blueprint(blueprint)
    add_pages(app)
    if proxies := settings().trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=proxies, x_proto=proxies, x_host=proxies)  # type: ignore[method-assign]
    return app
