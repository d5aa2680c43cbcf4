"""How much of a request a page will hold in memory."""

from collections.abc import Callable
from typing import Any

from flask import current_app, request
from werkzeug.exceptions import RequestEntityTooLarge

from ...common.web import MEGABYTE

MAX_FORM = MEGABYTE
_upload_views: set[Callable[..., Any]] = set()


def takes_files(view: Callable[..., Any]) -> Callable[..., Any]:
    """Goes under the route. Any other view's body is capped at MAX_FORM."""
    _upload_views.add(view)
    return view


def cap_body() -> None:
    view = current_app.view_functions[request.endpoint or ""]
    if view not in _upload_views or request.mimetype != "multipart/form-data":
        request.max_content_length = MAX_FORM
        if (request.content_length or 0) > MAX_FORM:
            raise RequestEntityTooLarge
