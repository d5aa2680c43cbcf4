"""A failure as a page, or as a fragment for htmx."""

import math

from flask import Response, render_template, request
from werkzeug.exceptions import NotFound, RequestEntityTooLarge

from ...common.error_replies import as_problem
from ...common.logs import request_id
from ...common.problems import Problem
from ..throttle import TooMany
from .feature import from_htmx

_TITLES = {
    403: "This door is closed",
    404: "This is off the map",
    429: "Too many tries",
    500: "Something went wrong on our side",
    503: "We’ll be right back",
}


def _in_plain_words(error: Exception) -> Problem:
    if isinstance(error, TooMany):
        minutes = math.ceil(error.retry_after / 60)
        wait = "a minute" if minutes == 1 else f"{minutes} minutes"
        return TooMany(f"Please wait {wait}, then try again.", error.retry_after)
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
    reply = Response(page, problem.status, {"X-Problem": "true"})
    if problem.retry_after:
        reply.headers["Retry-After"] = str(problem.retry_after)
    return reply
