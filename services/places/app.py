"""The places service's HTTP app."""

from ..common.database import check_database
from ..common.web import App, service_app
from . import import_routes
from .crawl import routes as crawl_routes
from .routes import api, internal_api, operator_api


def create_app() -> App:
    return service_app(
        "places",
        check_database,
        api,
        operator_api,
        internal_api,
        import_routes.operator_api,
        crawl_routes.operator_api,
    )
