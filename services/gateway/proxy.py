"""Hands API requests to the service that owns them."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from flask import Blueprint, Response, g, request
from urllib3 import BaseHTTPResponse

from ..common.callers import caller
from ..common.peers import ask
from ..common.web import API, MEGABYTE, ROUTE_HEADER

OWNERS = {
    "profiler": [
        *("profiles", "calibrations", "studies"),
        *("pictures", "imports/pictures", "places/<place>/pictures", "photo-map"),
    ],
    "places": [
        *("places", "sources", "imports", "exports", "crawls"),
        *("users", "pairs", "network", "suggestions", "areas", "counts"),
        *("recommendations", "predictions", "evaluations", "refits"),
    ],
    "nlp": ["cluster-studies", "text", "reviews", "places/<place>/opinions", "places/<place>/topics"],
}
_RETURNED_HEADERS = (
    *("Content-Type", "Content-Disposition", "Allow", "Retry-After"),
    *("Cache-Control", "ETag", "Idempotent-Replayed"),
)
_FORWARDED_HEADERS = ("Content-Type", "Content-Length", "If-None-Match", "Idempotency-Key")

proxy = Blueprint("proxy", __name__, url_prefix=API)


def relay(service: str, target: str) -> BaseHTTPResponse:
    """Send the current request on, as its body arrives; the gateway never holds or parses an upload."""
    headers = {name: value for name in _FORWARDED_HEADERS if (value := request.headers.get(name))}
    body: Iterator[bytes] | None = None
    if request.content_length or "Transfer-Encoding" in request.headers:
        body = iter(partial(request.stream.read, MEGABYTE), b"")
    return ask(service, request.method, target, caller(), body=body, headers=headers, patience=600)


def forward(service: str) -> Response:
    query = quote(request.query_string, safe="%&=+")
    reply = relay(service, f"{quote(request.path)}?{query}")
    g.route = reply.headers.get(ROUTE_HEADER)
    return Response(
        reply.data,
        reply.status,
        {name: reply.headers[name] for name in _RETURNED_HEADERS if name in reply.headers},
    )


def _route(service: str) -> None:
    def view(**_: str) -> Response:
        return forward(service)

    for prefix in OWNERS[service]:
        for rule in (f"/{prefix}", f"/{prefix}/<path:rest>"):
            proxy.add_url_rule(rule, service, view, methods=["GET", "POST", "PUT", "PATCH", "DELETE"])


for owner in OWNERS:
    _route(owner)
