"""What every group of pages has in common."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, current_app, redirect, request
from flask_wtf.csrf import CSRFProtect
from werkzeug import Response

from ...common.web import MEGABYTE

csrf = CSRFProtect()
_upload_views: set[Callable[..., Any]] = set()


def takes_files(view: Callable[..., Any]) -> Callable[..., Any]:
    """Goes right under the route. Any other view's body is capped at 1 MB."""
    _upload_views.add(view)
    return view


def _cap_body() -> None:
    if current_app.view_functions[request.endpoint or ""] not in _upload_views:
        request.max_content_length = MEGABYTE


class Feature(Blueprint):
    """Pages that need no key. Each POST must carry the CSRF token, and each failure is shown as a page.

    Its templates lie beside its views, and are named from the web folder: `places/place.html`.
    Its `static` folder is served as `url_for("NAME.static", filename=...)`.
    Its `guard` can turn a request away before the body is read.
    """

    def __init__(
        self, name: str, import_name: str, guard: Callable[[], Response | None] | None = None, **options: Any
    ) -> None:
        options = {"static_folder": "static", "static_url_path": f"/static/{name}"} | options
        super().__init__(name, import_name, **options)
        if guard:
            self.before_request(guard)
        self.before_request(_cap_body)
        self.before_request(csrf.protect)


def from_htmx() -> bool:
    return "HX-Request" in request.headers and "HX-History-Restore-Request" not in request.headers


def go_to(address: str) -> Response:
    """Load another page, whether a form or htmx asked."""
    return Response(status=204, headers={"HX-Redirect": address}) if from_htmx() else redirect(address, 303)


def next_address(default: str) -> str:
    """The request's `next`, if it is a path on this site."""
    address = request.values.get("next", "")
    plain = address.isascii() and address.isprintable() and "\\" not in address
    local = (
        plain and address.startswith("/") and not address.startswith("//") and not urlsplit(address).netloc
    )
    return address if local else default
