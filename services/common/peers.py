"""HTTP calls from one service to another."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import urllib3
from urllib3.util import wait_for_read

from .callers import Caller
from .logs import request_id
from .problems import Unavailable
from .replicas import Spreading
from .settings import settings

CALLER_HEADER = "X-Roamkin-Caller"
REQUEST_ID_HEADER = "X-Request-Id"
_SILENCE, _PROBE = 2, 4
"""Seconds of silence after which a service is asked if it is alive, and that it has to answer."""


@cache
def _pool(service: str) -> urllib3.HTTPConnectionPool:
    pool = urllib3.connection_from_url(settings().required(f"{service}_url"), maxsize=32, retries=False)

    class Watchful(Spreading, pool.ConnectionCls):  # type: ignore[name-defined,misc]
        """Slow work may take minutes, but a service that has frozen must not hold its callers as long."""

        def getresponse(self) -> Any:
            deadline = time.monotonic() + self.timeout
            while self.timeout > _SILENCE + _PROBE and not wait_for_read(self.sock, _SILENCE):
                if time.monotonic() > deadline:
                    raise TimeoutError
                # This very replica. Even a refusal to speak plain HTTP shows that it is alive.
                host, port, *_ = self.sock.getpeername()
                replica = urllib3.HTTPConnectionPool(host, port, timeout=_PROBE)
                with replica, suppress(urllib3.exceptions.ProtocolError):
                    replica.request("GET", "/healthz", retries=False)
            return super().getresponse()

    pool.ConnectionCls = Watchful
    return pool


def ask(
    service: str,
    method: str,
    target: str,
    caller: Caller,
    *,
    json: Any = None,
    body: Iterable[bytes] | None = None,
    headers: Mapping[str, str] | None = None,
    patience: float = 120,
) -> urllib3.BaseHTTPResponse:
    headers = {
        **(headers or {}),
        "Authorization": f"Bearer {settings().required('service_token')}",
        CALLER_HEADER: caller.model_dump_json(),
        REQUEST_ID_HEADER: request_id() or "",
    }
    timeout = urllib3.Timeout(connect=min(patience, 10), read=patience)
    try:
        return _pool(service).request(method, target, json=json, body=body, headers=headers, timeout=timeout)
    except urllib3.exceptions.HTTPError as error:
        raise Unavailable(f"The {service} service is not answering. Try again shortly.") from error


def post_form(service: str, target: str, caller: Caller, form: Any) -> urllib3.BaseHTTPResponse:
    body, kind = urllib3.encode_multipart_formdata(form)
    headers = {"Content-Type": kind, "Content-Length": str(len(body))}
    return ask(service, "POST", target, caller, body=[body], headers=headers)
