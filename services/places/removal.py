"""Taking places away."""

from typing import Any

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from ..common.job_runner import Run
from .tables import PlaceRow


def remove_places(db: Session, *which: ColumnElement[bool]) -> int:
    gone = delete(PlaceRow).where(*which).returning(PlaceRow.id).cte()
    return db.execute(select(func.count()).select_from(gone)).scalar_one()


def remove_source(run: Run) -> dict[str, Any]:
    return {"removed": remove_places(run.db, PlaceRow.source == run.job.options["source"])}


JOBS = {"places.remove_source": remove_source}
