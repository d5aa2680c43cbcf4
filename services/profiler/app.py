"""The profiler service's HTTP app."""

from ..common.broker import check_redis
from ..common.database import check_database
from ..common.presence import check_workers
from ..common.settings import settings
from ..common.web import App, service_app
from . import removal, thumbnails, user_routes
from .corrections import routes as correction_routes
from .gallery import maps
from .gallery import routes as gallery_routes
from .retraining import routes as retraining_routes
from .routes import api
from .study import routes as study_routes
from .study import steps


def _ready() -> None:
    check_redis(settings().required("redis_url"))
    check_database()
    check_workers("profiler.interactive")


def create_app() -> App:
    return service_app(
        "profiler",
        _ready,
        api,
        removal.internal_api,
        thumbnails.internal_api,
        user_routes.internal_api,
        correction_routes.operator_api,
        correction_routes.internal_api,
        study_routes.api,
        study_routes.operator_api,
        steps.api,
        maps.api,
        gallery_routes.api,
        gallery_routes.operator_api,
        retraining_routes.operator_api,
    )
