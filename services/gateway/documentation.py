"""One OpenAPI document made from every service's own, and a page that shows it."""

import json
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
    parts = {service: answer(ask(service, "GET", "/openapi.json", SERVICE)) for service in OWNERS}
    own = cast(App, current_app).api_doc
    whole: dict[str, Any] = {**own, "tags": [], "paths": {}, "security": [{"key": []}]}
    schemas: dict[str, Any] = {}
    for service, part in (parts | {"gateway": own}).items():
        part = _without_namesakes(part, schemas, service.capitalize())
        schemas |= part["components"]["schemas"]
        whole["tags"] += [tag for tag in part["tags"] if tag not in whole["tags"]]
        for path, operations in part["paths"].items():
            whole["paths"].setdefault(path, {}).update(operations)
    key = {"type": "http", "scheme": "bearer"}
    return whole | {"components": {"schemas": schemas, "securitySchemes": {"key": key}}}


def _without_namesakes(part: dict[str, Any], taken: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Two services may each have a `Summary`. The later one's gets a prefix."""
    own = part["components"]["schemas"]
    if not (name := next((name for name, schema in own.items() if taken.get(name, schema) != schema), None)):
        return part
    part = json.loads(json.dumps(part).replace(f'/schemas/{name}"', f'/schemas/{prefix}{name}"'))
    part["components"]["schemas"][prefix + name] = part["components"]["schemas"].pop(name)
    return _without_namesakes(part, taken, prefix)


@documentation.get("/docs")
def page() -> str:
    return render_template("docs.html")
