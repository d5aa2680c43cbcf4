"""The routes with which an operator sets up a cluster study and reads its results."""

from datetime import datetime
from typing import Annotated

from flask import Response
from pydantic import Field, StringConstraints, field_validator
from sqlalchemy import select
from sqlalchemy.orm import Session

from ...common.database import transaction
from ...common.jobs import UNFINISHED, Job, JobRow, add_job, cancel_jobs, wake
from ...common.paging import Page, Paging
from ...common.problems import Invalid, Problem
from ...common.schemas import IdPath, Input, Method, Name, Output, Storable
from ...common.thumbnails import MOST_PICTURES
from ...common.uploads import Uploads, file_name
from ...common.web import routes
from ..encoders.naming import EncoderName, registered
from .analysis import ClusterAnalysis, analyse, as_csv
from .photos import photo_count, store_photos, thumbnails
from .studies import find_study
from .tables import ClusterStudyRow, State

operator_api = routes("Cluster studies", only="operator")
FEWEST_PHOTOS = 4
Tags = Annotated[Storable, StringConstraints(min_length=1, max_length=50_000)]


class NewClusterStudy(Input):
    title: Name = Field(min_length=1, description="Participants see it, so it should not name the encoders")
    encoders: list[EncoderName] = Field(min_length=2, max_length=2)
    clusters: int | None = Field(
        None, ge=2, le=100, description="For each encoder. By default 25, or one for ten photos if fewer"
    )
    method: Method = "default"
    capacity: int = Field(2000, ge=1, le=20_000, description="The most participants")

    @field_validator("encoders")
    @classmethod
    def _different(cls, encoders: list[str]) -> list[str]:
        if encoders[0] == encoders[1]:
            raise ValueError("name two different encoders")
        return encoders


class StudyPhotos(Input):
    pictures: Uploads = Field(min_length=1, max_length=MOST_PICTURES)
    tags: list[Tags] = Field([], description="One for each picture; with none, the profiler describes them")


class PhotoCount(Output):
    photos: int


class ClusterStudy(Output):
    id: str = Field(description="Whoever has it may take part")
    title: str
    encoders: list[str]
    method: Method
    capacity: int
    state: State
    job: str | None = Field(description="The job that makes its clusters")
    created_at: datetime


class ClusterStudies(Page[ClusterStudy]):
    pass


@operator_api.post("/cluster-studies", responses={201: ClusterStudy})
def create_cluster_study(body: NewClusterStudy) -> tuple[ClusterStudy, int]:
    """Begin a study of two encoders; add its photos, then open it"""
    with transaction() as db:
        for name in body.encoders:
            registered(db, name)
        db.add(study := ClusterStudyRow(**body.model_dump()))
        db.flush()
        return ClusterStudy.model_validate(study), 201


@operator_api.get("/cluster-studies", responses={200: ClusterStudies})
def list_cluster_studies(query: Paging) -> ClusterStudies:
    """List the cluster studies, newest first"""
    with transaction() as db:
        rows, cursor = query.newest(db, select(ClusterStudyRow), ClusterStudyRow.number)
        return ClusterStudies(items=[ClusterStudy.model_validate(row) for row in rows], next=cursor)


@operator_api.post("/cluster-studies/<id>/photos", responses={200: PhotoCount})
def add_study_photos(path: IdPath, form: StudyPhotos) -> PhotoCount:
    """Add up to 64 photos to a draft. Only thumbnails are kept"""
    if form.tags and len(form.tags) != len(form.pictures):
        raise Invalid(f"tags: send one for each of the {len(form.pictures)} pictures, or none.")
    with transaction() as db:
        _draft(db, path.id)
    files = [(file_name(file) or f"Picture {at}", file.read()) for at, file in enumerate(form.pictures, 1)]
    shrunk = thumbnails(files, concepts=not form.tags)
    with transaction() as db:
        store_photos(db, _draft(db, path.id).id, shrunk, form.tags)
        return PhotoCount(photos=photo_count(db, path.id))


@operator_api.post("/cluster-studies/<id>/open", responses={202: Job})
def open_cluster_study(path: IdPath) -> tuple[Job, int]:
    """Cluster a draft's photos with both encoders; it takes answers once the job is done"""
    with transaction() as db:
        study = _draft(db, path.id)
        if (count := photo_count(db, study.id)) < FEWEST_PHOTOS:
            raise Problem(409, f"A study needs {FEWEST_PHOTOS} different photos or more; this has {count}.")
        job = Job.model_validate(add_job(db, "nlp.cluster_photos", {"study": study.id}))
        study.job = job.id
    wake(job)
    return job, 202


@operator_api.post("/cluster-studies/<id>/close", responses={200: ClusterStudy})
def close_cluster_study(path: IdPath) -> ClusterStudy:
    """Take no more answers"""
    with transaction() as db:
        if (study := find_study(db, path.id, lock=True)).state == "draft":
            raise Problem(409, "The study has not been opened.")
        study.state = "closed"
        return ClusterStudy.model_validate(study)


@operator_api.delete("/cluster-studies/<id>", responses={204: None})
def delete_cluster_study(path: IdPath) -> tuple[str, int]:
    """Delete a study with its photos and answers"""
    with transaction() as db:
        study = find_study(db, path.id, lock=True)
        cancel_jobs(db, JobRow.id == study.job)
        db.delete(study)
    return "", 204


@operator_api.get("/cluster-studies/<id>/analysis", responses={200: ClusterAnalysis})
def analyse_cluster_study(path: IdPath) -> ClusterAnalysis:
    """Get each encoder's mean rating and clusters, the paired t-test and Cohen's d"""
    with transaction() as db:
        return analyse(db, find_study(db, path.id))


@operator_api.get(
    "/cluster-studies/<id>/export",
    responses={200: {"description": "A row for each rating", "content": {"text/csv": {}}}},
)
def export_cluster_study(path: IdPath) -> Response:
    """Download the ratings as CSV"""
    with transaction() as db:
        content = as_csv(db, find_study(db, path.id))
    disposition = {"Content-Disposition": 'attachment; filename="cluster-ratings.csv"'}
    return Response(content, mimetype="text/csv", headers=disposition)


def _draft(db: Session, study_id: str) -> ClusterStudyRow:
    study = find_study(db, study_id, lock=True)
    under_way = db.scalar(select(JobRow.id).where(JobRow.id == study.job, JobRow.state.in_(UNFINISHED)))
    if under_way or study.state != "draft":
        raise Problem(409, "The study has been opened, and can no longer change.")
    return study
