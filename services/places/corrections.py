"""Hands users' corrections to the profiler. Each waits in a table until the profiler has taken it."""

from contextlib import suppress
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ..common.callers import SERVICE
from ..common.corrections import Correction
from ..common.database import transaction
from ..common.factors import Factors, Prediction
from ..common.job_runner import Paused, Run
from ..common.jobs import ensure_job
from ..common.peers import ask
from ..common.problems import Problem, answer
from .tables import UnsentCorrectionRow

_BATCH = 200


def note_correction(db: Session, user_id: str, predicted: Prediction | None, adjusted: Factors) -> None:
    """Only the adjustment of a profile made from pictures says anything about the picture model."""
    if predicted and predicted.uncalibrated:
        correction = Correction(
            user=user_id,
            model=predicted.uncalibrated.model,
            uncalibrated=predicted.uncalibrated.factors,
            shown=predicted.factors,
            adjusted=adjusted,
            made_at=db.scalar(select(func.clock_timestamp())),
        )
        values = {"correction": correction.model_dump(mode="json")}
        db.execute(
            insert(UnsentCorrectionRow)
            .values(user_id=user_id, **values)
            .on_conflict_do_update(index_elements=["user_id"], set_=values)
        )


def send_corrections(db: Session, *which: ColumnElement[bool], patience: float = 10) -> int:
    """The rows stay locked until the profiler has them, so that an erasure cannot overtake them."""
    users = select(UnsentCorrectionRow.user_id).where(*which).order_by(UnsentCorrectionRow.user_id)
    taking = delete(UnsentCorrectionRow).where(
        UnsentCorrectionRow.user_id.in_(users.limit(_BATCH).with_for_update())
    )
    if items := db.scalars(taking.returning(UnsentCorrectionRow.correction)).all():
        answer(
            ask(
                "profiler", "POST", "/internal/corrections", SERVICE, json={"items": items}, patience=patience
            )
        )
    return len(items)


def try_sending(user_id: str) -> None:
    with suppress(Problem), transaction() as db:
        send_corrections(db, UnsentCorrectionRow.user_id == user_id, patience=1)


def drop_unsent(db: Session, which: ColumnElement[bool]) -> None:
    db.execute(delete(UnsentCorrectionRow).where(which))


def add_due_sending(db: Session) -> None:
    if db.scalar(select(exists(UnsentCorrectionRow))):
        ensure_job(db, "places.send_corrections")


def send_all(run: Run) -> dict[str, Any]:
    sent = (run.job.checkpoint or {}).get("sent", 0)
    try:
        while count := send_corrections(run.db, patience=3):
            run.save(0, {"sent": (sent := sent + count)})
            run.give_way()
    except Problem as error:
        raise Paused from error
    return {"sent": sent}


JOBS = {"places.send_corrections": send_all}
