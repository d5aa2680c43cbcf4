"""Puts the pages on the gateway."""

import hmac
from pathlib import Path

from flask import Flask, Request, Response, current_app, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf
from jinja2 import FileSystemLoader

from ...common.error_replies import error_reply
from ...common.settings import settings
from ...common.web import API
from .accounts import guests, members, operators, you
from .covers import views as covers
from .errors import error_page
from .feature import Feature
from .insights import views as insights
from .operator import views as operator
from .pairing import views as pairing
from .places import feedback
from .places import views as places
from .profile import views as profile
from .studies import views as studies
from .twins import views as twins
from .visitor import over_https
from .vocabulary import add_vocabulary

FEATURES = [
    Feature("site", __name__, public=True, static_url_path="/static"),
    covers.pages,
    operators.pages,
    members.pages,
    guests.pages,
    you.pages,
    profile.pages,
    places.pages,
    feedback.pages,
    pairing.pages,
    twins.pages,
    insights.pages,
    *studies.FEATURES,
    *operator.FEATURES,
]
_FOLDER = Path(__file__).parent


class _FormCookie(SecureCookieSessionInterface):
    """Flask's signed cookie, which holds only the CSRF token and messages for the next page."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        return None if request.path.startswith(API) else super().open_session(app, request)

    def get_cookie_secure(self, app: Flask) -> bool:
        return over_https()


def is_page() -> bool:
    return isinstance(current_app.blueprints.get(request.blueprint or ""), Feature)


def _failure(error: Exception) -> Response:
    astray = request.endpoint is None and not request.path.startswith(API)
    browsing = "text/html" in request.headers.get("Accept", "")
    return error_page(error) if is_page() or (astray and browsing) else error_reply(error)


def add_pages(app: Flask) -> None:
    app.secret_key = hmac.digest(settings().required("service_token").encode(), b"pages", "sha256")
    app.session_interface = _FormCookie()
    app.config.update(
        SESSION_COOKIE_NAME="roamkin_form",
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_loader = FileSystemLoader([_FOLDER / "templates", _FOLDER])
    app.add_template_global(generate_csrf, "csrf_token")
    add_vocabulary(app)
    app.register_error_handler(Exception, _failure)
    for feature in FEATURES:
        app.register_blueprint(feature)
