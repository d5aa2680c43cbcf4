"""The routes for a study as a whole."""

from datetime import datetime
from typing import Annotated

from flask import Response
from pydantic import Field, StringConstraints
from sqlalchemy import select
from sqlalchemy.orm import Session

from ...common.database import transaction
from ...common.paging import Page, Paging
from ...common.problems import Problem
from ...common.schemas import IdPath, Input, Method, Name, Output, Storable
from ...common.web import routes
from .questions import INFORMATION, PROMPTS, QUESTIONS, Question
from .records import as_csv, finished, participants
from .report import StudyReport, study_report
from .tables import ParticipantRow, StudyRow

api = routes("Studies")
operator_api = routes("Studies", only="operator")

Capacity = Annotated[int, Field(ge=1, le=5000, description="How many people may begin")]


class NewStudy(Input):
    title: Name = Field(min_length=1)
    information: Annotated[Storable, StringConstraints(min_length=1, max_length=20_000)] = Field(
        INFORMATION, description="What participants read before they consent"
    )
    method: Method = "default"
    capacity: Capacity = 1000


class StudyChange(Input):
    open: bool | None = None
    capacity: Capacity | None = None


class ProfileStudy(Output):
    id: str
    title: str
    information: str
    method: Method
    capacity: int
    open: bool
    created_at: datetime


class ProfileStudies(Page[ProfileStudy]):
    pass


class Questionnaire(ProfileStudy):
    prompts: dict[str, str] = Field(PROMPTS, description="What to say at each step")
    questions: list[Question] = QUESTIONS


def find_study(db: Session, study_id: str, lock: bool = False) -> StudyRow:
    if study := db.get(StudyRow, study_id, with_for_update=lock):
        return study
    raise Problem(404, f'There is no study "{study_id}". Check the link.')


@operator_api.post("/studies", responses={201: ProfileStudy})
def create_study(body: NewStudy) -> tuple[ProfileStudy, int]:
    """Open a profile study"""
    with transaction() as db:
        db.add(study := StudyRow(**body.model_dump()))
        db.flush()
        return ProfileStudy.model_validate(study), 201


@operator_api.get("/studies", responses={200: ProfileStudies})
def get_studies(query: Paging) -> ProfileStudies:
    """List the profile studies, newest first"""
    with transaction() as db:
        rows, cursor = query.newest(db, select(StudyRow), StudyRow.number)
        return ProfileStudies(items=[ProfileStudy.model_validate(row) for row in rows], next=cursor)


@api.get("/studies/<id>", responses={200: Questionnaire})
def get_study(path: IdPath) -> Questionnaire:
    """Get a study's information and questions"""
    with transaction() as db:
        return Questionnaire.model_validate(find_study(db, path.id))


@operator_api.patch("/studies/<id>", responses={200: ProfileStudy})
def change_study(path: IdPath, body: StudyChange) -> ProfileStudy:
    """Close or reopen a study, or change how many may take part"""
    with transaction() as db:
        study = find_study(db, path.id, lock=True)
        for name, value in body.model_dump(exclude_none=True).items():
            setattr(study, name, value)
        return ProfileStudy.model_validate(study)


@operator_api.delete("/studies/<id>", responses={204: None})
def delete_study(path: IdPath) -> tuple[str, int]:
    """Delete a study and its answers"""
    with transaction() as db:
        db.delete(find_study(db, path.id, lock=True))
    return "", 204


@operator_api.get("/studies/<id>/report", responses={200: StudyReport})
def get_study_report(path: IdPath) -> StudyReport:
    """Get the data of the paper's tables and figures"""
    with transaction() as db:
        study, rows = find_study(db, path.id), participants(db, ParticipantRow.study == path.id)
    return study_report(study.title, len(rows), finished(rows))


@operator_api.get(
    "/studies/<id>/answers", responses={200: {"description": "The file", "content": {"text/csv": {}}}}
)
def export_study_answers(path: IdPath) -> Response:
    """Export the answers as CSV, a row for each participant who finished"""
    with transaction() as db:
        rows = participants(db, ParticipantRow.study == find_study(db, path.id).id)
    disposition = 'attachment; filename="answers.csv"'
    return Response(as_csv(finished(rows)), mimetype="text/csv", headers={"Content-Disposition": disposition})
