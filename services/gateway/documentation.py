"""One OpenAPI document made from every service's own, and a page that shows it."""

from importlib.resources import files
from typing import Any, cast

from flask import Blueprint, current_app, render_template

from ..common.callers import SERVICE
from ..common.peers import ask
from ..common.problems import answer
from ..common.web import API, App
from .proxy import OWNERS

documentation = Blueprint(
    "documentation",
    __name__,
    static_folder=str(files("flask_openapi_swagger") / "templates" / "swagger"),
    static_url_path="/docs/static",
)


@documentation.get("/openapi.json")
@documentation.get(f"{API}/openapi.json")
def document() -> dict[str, Any]:
    parts = [answer(ask(service, "GET", "/openapi.json", SERVICE)) for service in OWNERS]
    parts.append(cast(App, current_app).api_doc)
    paths: dict[str, dict[str, Any]] = {}
    for part in parts:
        for path, operations in part["paths"].items():
            paths.setdefault(path, {}).update(operations)
    return {
        **parts[-1],
        "tags": [tag for part in parts for tag in part["tags"]],
        "paths": paths,
        "security": [{"key": []}],
        "components": {
            "schemas": {
                name: schema for part in parts for name, schema in part["components"]["schemas"].items()
            },
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


@documentation.get("/docs")
def page() -> str:
    return render_template("docs.html")
