"""Jobs, with their progress as it happens."""

from flask import render_template, request
from werkzeug import Response

from ....common.jobs import UNFINISHED, can_cancel, lane_of
from ..accounts.operators import operator_api
from ..api import path
from ..feature import from_htmx, next_address
from .guard import done, guarded

pages = guarded("jobs")
pages.add_app_template_test(lambda job: job["state"] in UNFINISHED, "unfinished")
pages.add_app_template_test(lambda job: job["state"] in UNFINISHED and can_cancel(job["kind"]), "cancellable")
pages.add_app_template_test(
    lambda job: (job["state"], lane_of(job["kind"])) == ("cancelled", "training"), "resumable"
)
_TITLES = {
    "places.import": "Import places",
    "nlp.analyse": "Analyse reviews",
    "places.refresh": "Refresh places",
}


@pages.app_template_filter()
def job_title(kind: str) -> str:
    return _TITLES.get(kind) or kind.partition(".")[2].replace("_", " ").capitalize()


@pages.get("/jobs")
def jobs() -> str:
    found = operator_api().get("/jobs", cursor=request.args.get("cursor"))
    return render_template("operator/job_list.html" if from_htmx() else "operator/jobs.html", jobs=found)


@pages.get("/jobs/<id>")
def job(id: str) -> str:
    found = operator_api().get(path("jobs", id))
    return render_template("operator/job_state.html" if from_htmx() else "operator/job.html", job=found)


@pages.post("/jobs/<id>/cancel")
def cancel(id: str) -> Response:
    operator_api().post(path("jobs", id, "cancel"))
    return done("The job is cancelled. What it had already stored stays.", next_address("/operator/jobs"))


@pages.post("/jobs/<id>/resume")
def resume(id: str) -> Response:
    operator_api().post(path("jobs", id, "resume"))
    return done("The training goes on from its last snapshot.", next_address("/operator/jobs"))
