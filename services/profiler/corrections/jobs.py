"""The job that recalibrates."""

from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ...common.corrections import Correction
from ...common.job_runner import Run
from ...common.versions import hold_slot, offer
from .calibration import Calibration
from .election import challenge
from .serving import SLOT, calibration_for
from .tables import CorrectionRow

NEWEST_OF_A_SITE = 2000


def _corrections(db: Session, model: str, without: list[str]) -> list[Correction]:
    site = func.coalesce(func.substring(CorrectionRow.user, "^([^:]*):"), "")
    age = func.row_number().over(partition_by=site, order_by=CorrectionRow.made_at.desc())
    aged = (
        select(CorrectionRow, age.label("age"))
        .where(CorrectionRow.model == model, site.not_in(without))
        .subquery()
    )
    rows = db.execute(select(aged).where(aged.c.age <= NEWEST_OF_A_SITE).order_by(aged.c.user))
    return [Correction.model_validate(row) for row in rows]


def calibrate(run: Run) -> dict[str, Any]:
    db, model = run.db, run.job.options["model"]
    corrections = _corrections(db, model, run.job.options["without"])
    hold_slot(db, SLOT)
    current = calibration_for(db, model)
    calibration, contest = challenge(
        corrections, Calibration.of(current.details) if current else Calibration.neutral()
    )
    details = {"picture_model": model, "users": len(corrections), **calibration.details()}
    run.hold()
    return details | offer(db, SLOT, details | {"name": f"{len(corrections):,} corrections"}, {}, contest)


JOBS = {"profiler.calibrate": calibrate}
