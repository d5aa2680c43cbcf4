"""Setting up the two studies, and reading their results."""

from itertools import batched

from flask import Response as Download
from flask import render_template, request
from werkzeug import Response

from ....common.problems import Invalid, Problem
from ....common.study_sections import sections
from ....common.thumbnails import MOST_PICTURES
from ..accounts.operators import operator_api
from ..api import path, uploads
from ..bodies import takes_files
from ..places.finding import asked
from .guard import done, guarded

pages = guarded("studies")
_ROUTES = {"profile": "studies", "clusters": "cluster-studies"}
_STUDY = "/studies/<any(profile, clusters):kind>/<id>"


@pages.get("/studies")
def studies() -> str:
    api = operator_api()
    return render_template(
        "operator/studies.html",
        profile=list(api.every("/studies")),
        clusters=list(api.every("/cluster-studies")),
        encoders=list(api.every("/models", slot="encoder")),
    )


@pages.post("/studies/profile")
def create_profile_study() -> Response:
    study = operator_api().post("/studies", **asked("title", "information", "capacity"))
    return done("The study is open. Share its link.", f"/operator/studies/profile/{study['id']}")


@pages.post("/studies/clusters")
@takes_files
def create_cluster_study() -> Response:
    api, files = operator_api(), uploads("pictures")
    if not files:
        raise Invalid("Choose the photos to cluster.")
    encoders = [request.form.get(name, "").strip() for name in ("first", "second")]
    study = api.post("/cluster-studies", encoders=encoders, **asked("title", "clusters"))
    address = path("cluster-studies", study["id"])
    try:
        for some in batched(files, MOST_PICTURES):
            api.call("POST", f"{address}/photos", form=list(some))
        api.post(f"{address}/open")
    except Problem:
        api.delete(address)  # The form still holds the photos, so another try starts afresh.
        raise
    return done("The study opens once its photos are clustered.", f"/operator/studies/clusters/{study['id']}")


@pages.get("/studies/profile/<id>")
def profile_report(id: str) -> str:
    api = operator_api()
    study, report = api.get(path("studies", id)), api.get(path("studies", id, "report"))
    return render_template(
        "operator/profile_report.html", study=study, report=report, sections=sections(report, {})
    )


@pages.get("/studies/clusters/<id>")
def cluster_report(id: str) -> str:
    api = operator_api()
    analysis = api.get(path("cluster-studies", id, "analysis"))
    study = next(study for study in api.every("/cluster-studies") if study["id"] == id)
    job = api.get(path("jobs", study["job"])) if study["state"] == "draft" and study["job"] else None
    return render_template("operator/cluster_report.html", study=study, analysis=analysis, job=job)


@pages.get(f"{_STUDY}/answers.csv")
def download(kind: str, id: str) -> Download:
    return operator_api().send("GET", path(_ROUTES[kind], id, "answers" if kind == "profile" else "export"))


@pages.post(f"{_STUDY}/close")
def close(kind: str, id: str) -> Response:
    if kind == "profile":
        operator_api().call("PATCH", path("studies", id), json={"open": False})
    else:
        operator_api().post(path("cluster-studies", id, "close"))
    return done("The study takes no more answers.", f"/operator/studies/{kind}/{id}")


@pages.post("/studies/profile/<id>/reopen")
def reopen(id: str) -> Response:
    operator_api().call("PATCH", path("studies", id), json={"open": True})
    return done("The study is open again.", f"/operator/studies/profile/{id}")


@pages.post(f"{_STUDY}/delete")
def delete(kind: str, id: str) -> Response:
    operator_api().delete(path(_ROUTES[kind], id))
    return done("The study and its answers are deleted.", "/operator/studies")
