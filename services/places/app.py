"""The places service's HTTP app."""

from ..common.web import App, service_app
from . import (
    areas,
    descriptions,
    edit_routes,
    export_routes,
    import_columns,
    import_routes,
    marks,
    overview,
    routes,
    suggestions,
    user_routes,
)
from .cognition import routes as cognition_routes
from .crawl import routes as crawl_routes
from .evaluation import routes as evaluation_routes
from .mirror.live import check_mirror
from .recommending import like_minded
from .recommending import routes as recommending_routes


def create_app() -> App:
    for_anyone = (
        recommending_routes,
        routes,
        cognition_routes,
        user_routes,
        areas,
        marks,
        suggestions,
        like_minded,
    )
    for_operators = (
        suggestions,
        routes,
        edit_routes,
        import_routes,
        export_routes,
        crawl_routes,
        evaluation_routes,
    )
    apis = [*(module.api for module in for_anyone), *(module.operator_api for module in for_operators)]
    apis += [overview.operator_api, import_columns.operator_api, descriptions.internal_api]
    return service_app("places", check_mirror, *apis, routes.internal_api, user_routes.internal_api)
