"""The Flask app that all four services start from."""

import hmac
import re
import time
import uuid
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from flask import Response, g, request
from flask_openapi import APIBlueprint, OpenAPI
from flask_openapi.models import Info, Tag
from pydantic import BaseModel
from werkzeug.exceptions import RequestEntityTooLarge

from .callers import Caller, Role, bearer_token, caller
from .error_replies import ProblemDocument, error_reply, validation_reply
from .logs import begin_request, configure_logs, log, request_id
from .peers import CALLER_HEADER, REQUEST_ID_HEADER
from .problems import PROBLEM_JSON, Problem
from .settings import settings
from .uploads import InMemoryRequest

API = "/api/v1"
MEGABYTE = 2**20
MAX_UPLOAD = 201 * MEGABYTE  # 200 MB of files, and the form around them.
MAX_JSON = 8 * MEGABYTE
THREADS = {"gateway": 144, "profiler": 12, "places": 12, "nlp": 12}
"""The gateway has more than it admits requests, so that one is always free to refuse the next."""
_PROBES = ("/healthz", "/readyz")
_PROBLEM = {
    "description": "A problem document",
    "content": {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/ProblemDocument"}}},
}


class App(OpenAPI):
    """Its views return pydantic models."""

    request_class = InMemoryRequest

    def make_response(self, rv: Any) -> Response:
        body, status = rv if isinstance(rv, tuple) else (rv, 200)
        if isinstance(body, BaseModel):
            rv = Response(body.model_dump_json(), status, mimetype="application/json")
        return super().make_response(rv)


def routes(tag: str, only: Role | None = None) -> APIBlueprint:
    """A group of API routes, for any caller with a key or for one role."""
    api = APIBlueprint(
        f"{tag}-{only or 'any'}",
        __name__,
        url_prefix="/internal" if only == "service" else API,
        abp_tags=[Tag(name=f"{tag} ({only} keys)" if only else tag)],
        abp_responses={"422": _PROBLEM, "default": _PROBLEM},
        operation_id_callback=lambda *, name, path, method: name,
        doc_ui=only != "service",
    )

    @api.before_request
    def check_role() -> None:
        if only and caller().role != only:
            raise Problem(403, f"This route is for {only} keys only.")

    return api


def base_app(service: str, ready: Callable[[], object], *apis: APIBlueprint) -> App:
    """An app with request ids, logs, problem documents, size limits and health probes."""
    configure_logs(service)
    app = App(
        f"roamkin.{service}",
        info=Info(title="Roamkin", version=version("roamkin")),
        validation_error_model=ProblemDocument,
        validation_error_callback=validation_reply,
        doc_ui=False,
        static_folder=None,
    )
    app.openapi_version = "3.1.0"
    app.register_error_handler(Exception, error_reply)
    app.before_request(_begin)
    app.after_request(_end)
    app.add_url_rule("/healthz", "alive", lambda: {"status": "alive"})

    @app.route("/readyz")
    def readiness() -> dict[str, str]:
        ready()
        return {"status": "ready"}

    for api in apis:
        app.register_api(api)
    return app


def service_app(service: str, ready: Callable[[], object], *apis: APIBlueprint) -> App:
    """An app behind the gateway, which answers only those who hold the service token."""
    app = base_app(service, ready, *apis)
    token = settings().required("service_token").encode()
    app.add_url_rule("/openapi.json", "openapi", lambda: app.api_doc)

    @app.before_request
    def trust_the_gateway() -> None:
        if request.path in _PROBES:
            return
        if not hmac.compare_digest(bearer_token().encode(), token):
            raise Problem(401, "Call the gateway; this service answers no one else.")
        g.caller = Caller.model_validate_json(request.headers[CALLER_HEADER])

    return app


def _begin() -> None:
    g.began = time.perf_counter()
    given = request.headers.get(REQUEST_ID_HEADER, "")
    begin_request(given if re.fullmatch(r"[\w.-]{1,64}", given, re.ASCII) else uuid.uuid4().hex)
    request.max_content_length = MAX_UPLOAD if request.mimetype == "multipart/form-data" else MAX_JSON
    if (request.content_length or 0) > request.max_content_length:
        raise RequestEntityTooLarge


def _end(response: Response) -> Response:
    response.headers[REQUEST_ID_HEADER] = request_id() or ""
    if request.path not in _PROBES:
        # The route, not the path: paths hold user ids, and queries what people searched for.
        log.info(
            "request",
            method=request.method,
            route=request.url_rule and request.url_rule.rule,
            status=response.status_code,
            ms=round((time.perf_counter() - g.began) * 1000, 1),
        )
    return response
