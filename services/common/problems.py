"""Failures that a person can act on. HTTP, jobs and the CLI each show them in their own way."""

from typing import Any

from urllib3 import BaseHTTPResponse

PROBLEM_JSON = "application/problem+json"


class Problem(Exception):
    retry_after: int | None = None
    """Seconds after which the same request may succeed."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail


class Invalid(Problem):
    """The input is at fault."""

    def __init__(self, detail: str) -> None:
        super().__init__(422, detail)


class Unavailable(Problem):
    """A part of the system is down or too busy; the same request may succeed later."""

    def __init__(self, detail: str, retry_after: int = 5) -> None:
        super().__init__(503, detail)
        self.retry_after = retry_after


def answer(reply: BaseHTTPResponse) -> Any:
    """A reply's JSON, or its problem raised."""
    kind = reply.headers.get("Content-Type")
    if reply.status == 204:
        return None
    if reply.status < 300 and kind == "application/json":
        return reply.json()
    detail = (
        reply.json()["detail"] if kind == PROBLEM_JSON else f"The server answered {reply.status} with {kind}."
    )
    raise Unavailable(detail) if reply.status == 503 else Problem(reply.status, detail)
