"""An operator's way into the pages: a key, exchanged for a session that ends when the key is revoked."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from ....common.callers import Caller
from ....common.problems import Problem
from ...keys import find_key
from ..api import Api
from ..feature import Feature, go_to, next_address, throttled
from ..throttle import signing_in
from ..visitor import enter, held, leave

pages = Feature("operators", __name__, public=True, static_folder=None)


def operator_api() -> Api:
    if not held("operator"):
        raise Problem(403, "Sign in with an operator key first.")
    return Api(Caller(role="operator"))


@pages.route("/operator/sign-in", methods=["GET", "POST"])
@throttled(signing_in)
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("accounts/operator.html")
    key_id, holder = find_key(request.form.get("key", "").strip()) or (None, None)
    if not holder or holder.role != "operator":
        fault = "That is not an operator key, or it has been revoked."
        return render_template("accounts/operator.html", fault=fault), 422
    enter("operator", key_id=key_id)
    return go_to(next_address("/operator"))


@pages.post("/operator/sign-out")
def sign_out() -> Response:
    leave("operator")
    return go_to("/")
