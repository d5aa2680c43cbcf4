"""API keys. A new one is in the reply that makes it, and never in a cookie or an address."""

from flask import render_template, request
from werkzeug import Response

from ..accounts.operators import operator_api
from ..api import path
from ..visitor import held
from .guard import done, guarded

pages = guarded("keys")


def _show(template: str, **context: object) -> str:
    keys = sorted(operator_api().every("/keys"), key=lambda key: key["created_at"], reverse=True)
    session = held("operator")
    return render_template(template, keys=keys, own=session and session.key_id, **context)


@pages.get("/keys")
def keys() -> str:
    return _show("operator/keys.html")


@pages.post("/keys")
def create() -> str:
    form = request.form
    wanted: dict[str, object] = {"role": form.get("role", ""), "name": form.get("name", "")}
    if wanted["role"] == "client":
        wanted["sources"] = form.get("sources", "").replace(",", " ").split() or None
        wanted["user_source"] = form.get("user_source", "").strip() or None
    return _show("operator/key_list.html", made=operator_api().post("/keys", **wanted))


@pages.post("/keys/<id>/revoke")
def revoke(id: str) -> Response:
    operator_api().delete(path("keys", id))
    return done("The key is revoked.", "/operator/keys")
