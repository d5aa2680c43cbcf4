"""HTTP calls from one service to another."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import urllib3

from .callers import Caller
from .logs import request_id
from .problems import Unavailable
from .settings import settings

CALLER_HEADER = "X-Roamkin-Caller"
REQUEST_ID_HEADER = "X-Request-Id"


@cache
def _pool(service: str) -> urllib3.HTTPConnectionPool:
    return urllib3.connection_from_url(settings().required(f"{service}_url"), maxsize=16, retries=False)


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
