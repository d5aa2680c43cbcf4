"""What the operator's pages have in common."""

from flask import flash
from werkzeug import Response

from ..feature import Feature, go_to


def guarded(name: str) -> Feature:
    return Feature(f"operator_{name}", __name__, static_folder=None, url_prefix="/operator")


def done(message: str, address: str) -> Response:
    flash(message)
    return go_to(address)
