"""What every group of pages has in common."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, current_app, redirect, request, url_for
from flask_wtf.csrf import validate_csrf
from werkzeug import Response

from ...common.problems import Problem
from ..throttle import Throttle
from .bodies import cap_body
from .throttle import writing
from .visitor import held

View = Callable[..., Any]
_READING = ("GET", "HEAD", "OPTIONS")
_throttles: dict[View, Throttle] = {}


class Feature(Blueprint):
    """Pages for operators only, unless they are `public`. Each failure is shown as a page.

    A request is turned away, throttled and measured before its body is read, and a POST needs the CSRF token.
    Its templates lie beside its views, and are named from the web folder: `places/place.html`.
    Its `static` folder is served as `url_for("NAME.static", filename=...)`.
    """

    def __init__(self, name: str, import_name: str, *, public: bool = False, **options: Any) -> None:
        options = {"static_folder": "static", "static_url_path": f"/static/{name}"} | options
        super().__init__(name, import_name, **options)
        for check in (_throttle if public else _require_operator, cap_body, _check_token):
            self.before_request(check)


def throttled(throttle: Throttle) -> Callable[[View], View]:
    """Goes under the route. Where a view shows a form and takes it, only the taking counts."""

    def mark(view: View) -> View:
        _throttles[view] = throttle
        return view

    return mark


def _throttle() -> None:
    if request.method not in _READING:
        writing.count()
    elif request.url_rule and "POST" in (request.url_rule.methods or ()):
        return
    if throttle := _throttles.get(current_app.view_functions[request.endpoint or ""]):
        throttle.count()


def _require_operator() -> Response | None:
    if held("operator"):
        return None
    back = request.full_path.rstrip("?") if request.method == "GET" and not from_htmx() else None
    return go_to(url_for("operators.sign_in", next=back))


def _check_token() -> None:
    if request.method in _READING:
        return
    try:
        validate_csrf(request.headers.get("X-CSRFToken") or request.form.get("csrf_token"))
    except ValueError:
        raise Problem(
            400, "This page has been open too long, or cookies are off. Reload it and try again."
        ) from None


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
