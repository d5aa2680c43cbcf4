"""The Flask app that all four services start from."""

import hmac
import re
import threading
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
from .idempotency import honour_idempotency_keys
from .logs import begin_request, configure_logs, log, request_id
from .peers import CALLER_HEADER, REQUEST_ID_HEADER
from .problems import PROBLEM_JSON, Problem, Unavailable
from .restores import follow_restores
from .settings import settings
from .uploads import InMemoryRequest

API = "/api/v1"
MEGABYTE = 2**20
MAX_UPLOAD = 201 * MEGABYTE  # 200 MB of files, and the form around them.
MAX_JSON = 8 * MEGABYTE
ROOM = 32
"""The most requests that a gateway has under way for each service, for its pages, and for its own routes."""
THREADS = {"gateway": 5 * ROOM + 16} | dict.fromkeys(("profiler", "places", "nlp"), ROOM + 16)
"""More than there are requests, so that a thread is always free for a probe or a refusal."""
TOO_BUSY = "The server is too busy. Try again shortly."
PROBES = ("/healthz", "/readyz")
ROUTE_HEADER = "X-Roamkin-Route"
_AT_WORK = 12
"""How many callers' requests a service works on at once. This bounds its memory and its connections."""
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

    def register_api(self, api: APIBlueprint, **options: Any) -> None:
        # Left alone, a path that two blueprints share would keep only the later one's methods.
        for path in api.paths.keys() & self.paths.keys():
            for method, operation in self.paths[path]:
                if operation:
                    setattr(api.paths[path], method, operation)
        super().register_api(api, **options)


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
    follow_restores()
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
    honour_idempotency_keys(app, API)
    return app


def service_app(service: str, ready: Callable[[], object], *apis: APIBlueprint) -> App:
    """An app behind the gateway, which answers only those who hold the service token."""
    app = base_app(service, ready, *apis)
    token = settings().required("service_token").encode()
    turns, room = threading.Semaphore(_AT_WORK), threading.Semaphore(ROOM + 4)
    app.add_url_rule("/openapi.json", "openapi", lambda: app.api_doc)

    @app.before_request
    def trust_the_gateway() -> None:
        if request.path in PROBES:
            return
        if not hmac.compare_digest(bearer_token().encode(), token):
            raise Problem(401, "Call the gateway; this service answers no one else.")
        g.caller = Caller.model_validate_json(request.headers[CALLER_HEADER])
        if g.caller.role != "service":  # Services that waited for each other's turns could deadlock.
            if not room.acquire(blocking=False):  # Several gateways together could take every thread.
                raise Unavailable(TOO_BUSY, retry_after=2)
            g.has_turn = turns.acquire()

    @app.after_request
    def name_route(response: Response) -> Response:
        response.headers[ROUTE_HEADER] = route()
        return response

    @app.teardown_request
    def end_turn(_: BaseException | None) -> None:
        if g.pop("has_turn", False):
            turns.release()
            room.release()

    return app


def route() -> str:
    """The request's pattern, for logs and metrics. A path may hold a user's id, and a query their words."""
    return g.get("route") or (request.url_rule.rule if request.url_rule else "none")


def seconds_taken() -> float:
    began: float = g.began
    return time.perf_counter() - began


def _begin() -> None:
    g.began = time.perf_counter()
    given = request.headers.get(REQUEST_ID_HEADER, "")
    begin_request(given if re.fullmatch(r"[\w.-]{1,64}", given, re.ASCII) else uuid.uuid4().hex)
    request.max_content_length = MAX_UPLOAD if request.mimetype == "multipart/form-data" else MAX_JSON
    if (request.content_length or 0) > request.max_content_length:
        raise RequestEntityTooLarge


def _end(response: Response) -> Response:
    response.headers[REQUEST_ID_HEADER] = request_id() or ""
    if request.path not in PROBES:
        log.info(
            "request",
            method=request.method,
            route=route(),
            status=response.status_code,
            ms=round(seconds_taken() * 1000, 1),
        )
    return response
