"""A failure as a page, or as a fragment for htmx."""

from flask import Response, render_template, request
from flask_limiter import RateLimitExceeded
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import NotFound, RequestEntityTooLarge

from ...common.error_replies import as_problem
from ...common.logs import request_id
from ...common.problems import Problem
from .feature import from_htmx

_TITLES = {
    403: "This door is closed",
    404: "This is off the map",
    429: "Too many tries",
    500: "Something went wrong on our side",
    503: "We’ll be right back",
}


def _in_plain_words(error: Exception) -> Problem:
    if isinstance(error, CSRFError):
        return Problem(400, "This page has been open too long, or cookies are off. Reload it and try again.")
    if isinstance(error, RateLimitExceeded):
        return Problem(429, "Please wait a few minutes, then try again.")
    if isinstance(error, RequestEntityTooLarge):
        return Problem(413, "That is too large. Send at most 200 MB of files, or 1 MB of text.")
    if isinstance(error, NotFound):
        return Problem(404, "There is nothing at this address.")
    problem = as_problem(error)
    if problem.status == 500:
        return Problem(
            500, f"Try again. If it keeps happening, tell the site’s owner this code: {request_id()}"
        )
    return problem


def error_page(error: Exception) -> Response:
    problem = _in_plain_words(error)
    page = render_template(
        "problem.html" if from_htmx() else "error.html",
        title=_TITLES.get(problem.status, "That didn’t work"),
        detail=problem.detail,
        retry=request.method == "GET" and problem.status >= 500,
    )
    return Response(page, problem.status, {"X-Problem": "true"})
