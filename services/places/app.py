"""The places service's HTTP app."""

from ..common.database import check_database
from ..common.web import App, service_app
from . import edit_routes, export_routes, import_routes
from .routes import api, internal_api, operator_api


def create_app() -> App:
    catalogue_apis = (import_routes.operator_api, export_routes.operator_api, edit_routes.operator_api)
    return service_app("places", check_database, api, operator_api, internal_api, *catalogue_apis)
