"""Every failure of a request as an RFC 9457 problem document."""

from http import HTTPStatus
from typing import Any

from flask import Response, request
from pydantic import ValidationError
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolExhausted
from werkzeug.exceptions import HTTPException, MethodNotAllowed, RequestEntityTooLarge

from .logs import log, request_id
from .problems import PROBLEM_JSON, Problem, Unavailable
from .schemas import Output, faults


class ProblemDocument(Output):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    request_id: str | None
    errors: list[dict[str, Any]] | None = None


def as_problem(error: Exception) -> Problem:
    """What the caller may know of an error."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, RequestEntityTooLarge):
        return Problem(
            413,
            "The request is too large: at most 200 MB of files, or 8 MB of JSON. "
            "A form may have 1,000 parts, and 500,000 bytes in one that is not a file.",
        )
    if isinstance(error, HTTPException):
        return Problem(error.code or 500, error.description or "")
    if isinstance(error, OperationalError):
        log.warning("the database failed", cause=str(error.orig))
        return Unavailable("The database cannot be reached. Try again shortly.")
    if isinstance(error, PoolExhausted):
        return Unavailable("The database is busy. Try again shortly.")
    log.error("unexpected error", exc_info=error)
    return Problem(500, "An unexpected error; the log has it under this request's id.")


def _document(status: int, detail: str, errors: list[dict[str, Any]] | None = None) -> Response:
    document = ProblemDocument(
        title=HTTPStatus(status).phrase, status=status, detail=detail, request_id=request_id(), errors=errors
    )
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(document.model_dump_json(exclude_none=True), status, headers, mimetype=PROBLEM_JSON)


def error_reply(error: Exception) -> Response:
    problem = as_problem(error)
    # A message may quote input that UTF-8 cannot hold.
    reply = _document(problem.status, problem.detail.encode(errors="replace").decode())
    if problem.retry_after:
        reply.headers["Retry-After"] = str(problem.retry_after)
    if isinstance(error, MethodNotAllowed):
        reply.allow.update(error.valid_methods or ())
    return reply


def validation_reply(error: ValidationError) -> Response:
    if any(fault["type"] in ("model_type", "json_invalid") and not fault["loc"] for fault in error.errors()):
        status = 400 if request.is_json else 415
        return _document(status, "Send a JSON object, with `Content-Type: application/json`.")
    errors = faults(error)
    detail = "; ".join(": ".join(filter(None, (fault["field"], fault["message"]))) for fault in errors)
    return _document(422, f"{detail}.", errors)
