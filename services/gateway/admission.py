"""Refuses at once what could only wait in a growing queue. Each service has a gate, so one that is slow or
down leaves the others' requests alone for as long as those are quick.
"""

import time

from flask import Flask, Response, g, request

from ..common.problems import Unavailable
from ..common.web import API, PROBES, ROOM, TOO_BUSY, route
from .gate import Gate, Strain
from .proxy import OWNERS, proxy

_STRAIN = Strain()
GATES = {name: Gate(ROOM, _STRAIN) for name in ("gateway", "pages", *OWNERS)}
_ALWAYS_ADMITTED = (*PROBES, "/metrics")


def _gate() -> Gate:
    if request.blueprint == proxy.name:
        return GATES[str(request.endpoint).partition(".")[2]]
    return GATES["gateway" if request.path.startswith(API) else "pages"]


def _enter() -> None:
    if request.path in _ALWAYS_ADMITTED:
        return
    gate = _gate()
    size = request.max_content_length if "Transfer-Encoding" in request.headers else request.content_length
    idle = not any(GATES[service].inside for service in OWNERS)
    if not (ticket := gate.enter(size or 0, time.monotonic())):
        raise Unavailable(TOO_BUSY, retry_after=2)
    g.admitted = gate, ticket, idle


def _learn(response: Response) -> Response:
    if "admitted" in g and response.status_code < 300:
        gate, ticket, idle = g.admitted
        gate.learn(ticket, (request.method, route()), time.monotonic(), idle)
    elif response.status_code == 503 and g.get("route") and TOO_BUSY.encode() in response.data:
        g.admitted[0].overflow(time.monotonic())
    return response


def _leave(_: BaseException | None) -> None:
    if "admitted" in g:
        gate, ticket, _idle = g.pop("admitted")
        gate.leave(ticket)


def add_admission(app: Flask) -> None:
    """Call it before adding the key check, so that a refusal costs no query."""
    app.before_request(_enter)
    app.after_request(_learn)
    app.teardown_request(_leave)
