"""The models in each slot, with their scores."""

from typing import Any

from flask import render_template, request
from werkzeug import Response

from ....common.versions import SLOTS
from ..accounts.operators import operator_api
from ..api import path
from .guard import done, guarded

pages = guarded("models")
_ROLES = {
    "blend": ("Recommendation blend", "Weighs the signals behind a recommendation."),
    "calibration": ("Calibration", "Shifts profiles the way that travellers have corrected them."),
    "encoder": ("Review encoder", "Reads reviews for search, topics and synonyms."),
    "paper": (
        "The paper’s classifiers",
        "Seven ResNet-50s, for profiles with method=paper. None are shipped.",
    ),
    "profiler": ("Picture profiler", "Turns pictures into the seven factors."),
    "sentiment": ("Sentiment", "Says how a review feels."),
}


@pages.get("/models")
def models() -> str:
    versions = list(operator_api().every("/models"))
    return render_template("operator/models.html", versions=versions, slots=SLOTS, roles=_ROLES)


@pages.post("/models/<id>/serve")
def serve(id: str) -> Response:
    return _changed(operator_api().post(path("models", id, "serve")))


@pages.post("/models/rollback")
def roll_back() -> Response:
    return _changed(operator_api().post("/models/rollback", slot=request.values.get("slot", "")))


def _changed(change: dict[str, Any]) -> Response:
    model = change["model"] or "The shipped model"
    if job := change["job"]:
        return done(
            f"{model} takes over; this job brings stored results up to date.", f"/operator/jobs/{job['id']}"
        )
    return done(f"{model} now serves.", "/operator/models")
