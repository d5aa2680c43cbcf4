"""An operator's way into the pages: a key, exchanged for a session that ends when the key is revoked."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from ....common.callers import Caller
from ....common.problems import Problem
from ...keys import find_key
from ..api import Api
from ..feature import Feature, from_htmx, go_to, next_address
from ..throttle import by_address
from ..visitor import enter, held, leave

pages = Feature("operators", __name__, static_folder=None)


def require_operator() -> Response | None:
    """A `before_request` function that sends anyone else to sign in."""
    if held("operator"):
        return None
    back = request.full_path.rstrip("?") if request.method == "GET" and not from_htmx() else None
    return go_to(url_for("operators.sign_in", next=back))


def operator_api() -> Api:
    if not held("operator"):
        raise Problem(403, "Sign in with an operator key first.")
    return Api(Caller(role="operator"))


@pages.route("/operator/sign-in", methods=["GET", "POST"])
@by_address
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("accounts/operator.html")
    key = find_key(request.form.get("key", "").strip())
    if not key or key.role != "operator":
        fault = "That is not an operator key, or it has been revoked."
        return render_template("accounts/operator.html", fault=fault), 422
    enter("operator", key_id=key.id)
    return go_to(next_address("/operator"))


@pages.post("/operator/sign-out")
def sign_out() -> Response:
    leave("operator")
    return go_to("/")
