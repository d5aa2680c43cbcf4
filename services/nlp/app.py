"""The nlp service's HTTP app."""

from ..common.broker import Call
from ..common.database import check_database
from ..common.web import App, service_app
from . import review_routes
from .routes import api


def _ready() -> None:
    check_database()
    Call("nlp.ping", patience=3).result()


def create_app() -> App:
    return service_app("nlp", _ready, api, review_routes.api, review_routes.internal_api)
