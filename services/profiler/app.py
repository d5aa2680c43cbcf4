"""The profiler service's HTTP app."""

from ..common.broker import Call, check_redis
from ..common.settings import settings
from ..common.web import App, service_app
from . import removal
from .routes import api


def _ready() -> None:
    check_redis(settings().required("redis_url"))
    Call("profiler.ping", patience=3).result()


def create_app() -> App:
    return service_app("profiler", _ready, api, removal.internal_api)
