"""What every group of pages has in common."""

from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, redirect, request
from flask_wtf.csrf import CSRFProtect
from werkzeug import Response

csrf = CSRFProtect()


class Feature(Blueprint):
    """Pages that need no key. Each POST must carry the CSRF token, and each failure is shown as a page.

    Its templates lie beside its views, and are named from the web folder: `places/place.html`.
    Its `static` folder is served as `url_for("NAME.static", filename=...)`.
    """

    def __init__(self, name: str, import_name: str, **options: Any) -> None:
        options = {"static_folder": "static", "static_url_path": f"/static/{name}"} | options
        super().__init__(name, import_name, **options)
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
