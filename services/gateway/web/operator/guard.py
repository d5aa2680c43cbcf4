"""The one way in which an operator's pages are made, so that none can lack the guard."""

from flask import flash
from werkzeug import Response

from ..accounts.operators import require_operator
from ..feature import Feature, go_to


def guarded(name: str) -> Feature:
    return Feature(f"operator_{name}", __name__, require_operator, static_folder=None, url_prefix="/operator")


def done(message: str, address: str) -> Response:
    flash(message)
    return go_to(address)
