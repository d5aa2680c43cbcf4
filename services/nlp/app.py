"""The nlp service's HTTP app."""

from ..common.broker import Call
from ..common.web import App, service_app
from .routes import api


def create_app() -> App:
    return service_app("nlp", lambda: Call("nlp.ping", patience=3).result(), api)
