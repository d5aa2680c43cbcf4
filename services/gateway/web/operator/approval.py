"""The places that users have suggested."""

from flask import render_template, request
from werkzeug import Response

from ..accounts.operators import operator_api
from .guard import done, guarded

pages = guarded("approval")


@pages.get("/approval")
def waiting() -> str:
    found = operator_api().get("/suggestions", state="pending", cursor=request.args.get("cursor"))
    return render_template("operator/approval.html", suggestions=found)


@pages.post("/approval/<int:id>/approve")
def approve(id: int) -> Response:
    names = ("name", "type", "city", "country", "description")
    fields = {name: request.form[name].strip() or None for name in names if name in request.form}
    operator_api().post(f"/suggestions/{id}/approve", **fields)
    return done("The place is in the catalogue.", "/operator/approval")


@pages.post("/approval/<int:id>/reject")
def reject(id: int) -> Response:
    operator_api().post(f"/suggestions/{id}/reject")
    return done("The suggestion is turned down.", "/operator/approval")
