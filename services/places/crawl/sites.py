"""Single requests to an outside API, and the ways in which they fail."""

import json
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import urllib3
from pydantic import BaseModel
from urllib3.exceptions import ConnectTimeoutError, HTTPError, InvalidHeader

from ...common.problems import Invalid


class Failure(Exception):
    """A request that gave nothing to use."""

    def __init__(self, reason: str, status: int | None = None, *, served: bool = False, wait: float = 0):
        super().__init__(reason)
        self.status = status
        self.served = served
        """Whether the site may have done the work, and so may charge for it."""
        self.wait = wait
        """The seconds for which the site asked to be left alone."""

    @property
    def passing(self) -> bool:
        return self.status is None or self.status in (408, 429) or self.status >= 500


def header_value(text: str | None, setting: str, meaning: str) -> str:
    """A setting that goes in a header. The HTTP library's own complaint would quote it in the log."""
    text = (text or "").strip()
    if not (text and text.isascii() and text.isprintable()):
        raise Invalid(f"Set {setting} on the server to {meaning}, in plain ASCII, and restart Roamkin.")
    return text


class Site:
    def __init__(self, name: str, url: str, *, key: str | None = None, contact: str | None = None):
        self.name, self.url, self._key = name, url.rstrip("/"), key
        agent = [f"Roamkin/{version('roamkin')}", contact and f"({contact})", f"urllib3/{version('urllib3')}"]
        headers = {"User-Agent": " ".join(filter(None, agent)), "Accept-Encoding": "gzip"}
        # With retries off urllib3 follows no redirect, which would carry the key to another host.
        self._pool = urllib3.PoolManager(
            headers=headers | ({"X-API-Key": key} if key else {}),
            retries=False,
            timeout=urllib3.Timeout(connect=10, read=60),
        )

    def get[Reply: BaseModel](self, path: str, query: Mapping[str, object], shape: type[Reply]) -> Reply:
        fields = {name: str(value) for name, value in query.items() if value is not None}
        try:
            reply = self._pool.request("GET", self.url + path, fields=fields, redirect=False)
        except HTTPError as error:
            connected = not isinstance(error, ConnectTimeoutError)
            raise Failure(f"{self.name} did not answer ({type(error).__name__})", served=connected) from None
        if reply.status >= 300:
            reason = f"{self.name} answered {reply.status}{self._explanation(reply)}"
            raise Failure(reason, reply.status, wait=_retry_after(reply))
        try:
            return shape.model_validate(self._json(reply))
        except ValueError:
            raise Failure(f"{self.name} sent an empty or unreadable reply", served=True) from None

    def _json(self, reply: urllib3.BaseHTTPResponse) -> Any:
        return self._storable(json.loads(reply.data, parse_constant=lambda _: None))

    def _storable(self, value: Any) -> Any:
        """JSON without what Postgres refuses (NUL, half a surrogate pair) and without an echo of the key."""
        if isinstance(value, dict):
            return {self._storable(name): self._storable(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._storable(item) for item in value]
        if isinstance(value, str):
            value = value.replace("\0", "").encode(errors="replace").decode()
            return value.replace(self._key, "(the key)") if self._key else value
        return value

    def _explanation(self, reply: urllib3.BaseHTTPResponse) -> str:
        if reply.status < 400:
            return ", a redirect, which a crawl never follows"
        with suppress(ValueError, AttributeError):  # The body may be HTML, or nothing.
            problem = self._json(reply)
            if detail := problem.get("detail") or problem.get("message"):
                return f' "{str(detail)[:200]}"'
        return ""


def _retry_after(reply: urllib3.BaseHTTPResponse) -> float:
    try:
        return urllib3.Retry(retry_after_max=24 * 3600).parse_retry_after(reply.headers["Retry-After"])
    except KeyError, InvalidHeader:
        return 0
