"""A participant's routes. Each step can be repeated, and answers with how far they have come."""

import secrets
from datetime import UTC, datetime
from typing import Literal, get_args

import numpy as np
from pydantic import Field
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from ...common.callers import caller
from ...common.database import transaction
from ...common.factors import Factors
from ...common.problems import Invalid, Problem
from ...common.schemas import IdPath, Input, Name, Output
from ...common.uploads import Uploads
from ...common.web import routes
from ..aggregation import Aggregation, aggregate
from ..pictures import read_pictures
from ..profiling import TRAVELLER_PICTURES, named_files, score
from .questions import Answers
from .routes import find_study
from .tables import ParticipantRow

api = routes("Study participants")
_PATH = "/studies/<id>/participants/<participant>"
Step = Literal["pictures", "ranking", "answers", "done"]


class ParticipantPath(IdPath):
    participant: str = Field(
        pattern=r"^[A-Za-z0-9_-]{20,64}$", description="A random id, such as a UUID. It is their secret"
    )


class Consent(Input):
    consent: Literal[True]
    mobile: bool | None = None
    user: Name = Field("", description="Makes the answers a part of this user's export and erasure")


class StudyPictures(Input):
    pictures: Uploads = []


class PictureRanking(Input):
    order: list[int] = Field(max_length=7, description="Indexes into the upload, from 0, best picture first")
    reranks: int = Field(0, ge=0, le=10_000, description="How often they moved a picture")


class Participation(Output):
    """It leaves out whether they got AVG or RWA, which could colour their answers."""

    next: Step
    pictures: int
    order: list[int] | None
    predicted: Factors | None
    answers: Answers | None


def _next(row: ParticipantRow) -> Step:
    return "done" if row.answers else "answers" if row.order else "ranking" if row.pictures else "pictures"


def _participation(row: ParticipantRow) -> Participation:
    return Participation(
        next=_next(row),
        pictures=len(row.pictures or []),
        order=row.order,
        predicted=row.predicted,
        answers=row.answers,
    )


def _find(db: Session, path: ParticipantPath) -> ParticipantRow:
    row = db.get(ParticipantRow, (path.id, path.participant), with_for_update=True)
    if row and caller().user_source in (None, row.site):
        return row
    raise Problem(404, "This study has no such participant. Begin by giving consent.")


def _expect(db: Session, row: ParticipantRow, *steps: Step) -> None:
    if not find_study(db, row.study).open:
        raise Problem(409, "This study has closed. You can still withdraw from it.")
    if (due := _next(row)) == "done":
        raise Problem(409, "You have finished this study, so your answers can no longer change.")
    if due not in steps:
        raise Problem(409, f"That step is not open now; the next one is to send the {due}.")


@api.put(_PATH, responses={200: Participation})
def give_consent(path: ParticipantPath, body: Consent) -> Participation:
    """Step 1: consent, which assigns AVG or RWA at random"""
    user = caller().user_id(body.user) if body.user else None
    with transaction() as db:
        study = find_study(db, path.id, lock=True)
        if db.get(ParticipantRow, (study.id, path.participant)):
            return _participation(_find(db, path))
        enrolled = select(func.count()).where(ParticipantRow.study == study.id)
        if not study.open or db.execute(enrolled).scalar_one() >= study.capacity:
            raise Problem(409, "This study takes no more participants.")
        if user and db.scalar(enrolled.where(ParticipantRow.user == user)):
            raise Problem(409, f'User "{body.user}" already takes part, under another participant id.')
        row = ParticipantRow(
            study=study.id,
            id=path.participant,
            user=user,
            site=caller().user_source,
            mobile=body.mobile,
            aggregation=secrets.choice(get_args(Aggregation)),
            consented_at=datetime.now(UTC),
        )
        db.add(row)
        return _participation(row)


@api.put(f"{_PATH}/pictures", responses={200: Participation})
def choose_pictures(path: ParticipantPath, form: StudyPictures) -> Participation:
    """Step 2: three to seven pictures, replaceable until ranked. Only their scores are kept"""
    with transaction() as db:
        _expect(db, _find(db, path), "pictures", "ranking")
        method = find_study(db, path.id).method
    scored = score(read_pictures(named_files(form.pictures, TRAVELLER_PICTURES)), method)
    with transaction() as db:
        _expect(db, row := _find(db, path), "pictures", "ranking")
        row.pictures, row.model = [Factors.of(scores).scores() for scores in scored.factors], scored.model
        return _participation(row)


@api.put(f"{_PATH}/ranking", responses={200: Participation})
def rank_pictures(path: ParticipantPath, body: PictureRanking) -> Participation:
    """Steps 3 and 4: rank the pictures, and get the predicted profile"""
    with transaction() as db:
        if (row := _find(db, path)).order != body.order:
            _expect(db, row, "ranking")
            uploaded = list(range(len(row.pictures or [])))
            if sorted(body.order) != uploaded:
                raise Invalid(
                    f"order: give each of the numbers 0 to {uploaded[-1]} once, best picture first."
                )
            profile = aggregate(np.array(row.pictures)[body.order], row.aggregation)
            # To a slider's step, so that one left alone gives back the very same score.
            row.predicted = Factors.of(profile.round(2)).model_dump()
            row.order, row.ranked_at = body.order, datetime.now(UTC)
            row.reranks = max(body.reranks, int(body.order != uploaded))
        return _participation(row)


@api.put(f"{_PATH}/answers", responses={200: Participation})
def answer_questions(path: ParticipantPath, body: Answers) -> Participation:
    """Step 5: Q01-Q12, where Q07 is the profile as they adjusted it"""
    with transaction() as db:
        if (row := _find(db, path)).answers != body.model_dump():
            _expect(db, row, "answers")
            row.answers, row.finished_at = body.model_dump(), datetime.now(UTC)
        return _participation(row)


@api.get(_PATH, responses={200: Participation})
def get_participation(path: ParticipantPath) -> Participation:
    """See where a participant left off"""
    with transaction() as db:
        return _participation(_find(db, path))


@api.delete(_PATH, responses={204: None})
def withdraw_participant(path: ParticipantPath) -> tuple[str, int]:
    """Withdraw, which deletes all that is stored about a participant"""
    theirs = [ParticipantRow.site == caller().user_source] if caller().user_source else []
    with transaction() as db:
        db.execute(
            delete(ParticipantRow).where(
                ParticipantRow.study == path.id, ParticipantRow.id == path.participant, *theirs
            )
        )
    return "", 204
