"""The routes that take in corrections and start a recalibration."""

import numpy as np
from pydantic import Field
from sqlalchemy.dialects.postgresql import insert

from ...common.corrections import Correction
from ...common.database import transaction
from ...common.ids import SourceName
from ...common.jobs import Job, start_job
from ...common.schemas import Input, Method
from ...common.web import routes
from ..pictures import SIDE
from ..profiling import score
from .tables import CorrectionRow

operator_api = routes("Calibration", only="operator")
internal_api = routes("Calibration", only="service")


class Corrections(Input):
    items: list[Correction]


class Recalibration(Input):
    method: Method = Field("default", description="Which of the serving picture models to calibrate")
    without: list[SourceName] = Field([], max_length=100, description="Sources whose users are left out")


@operator_api.post("/calibrations", responses={202: Job})
def recalibrate(body: Recalibration) -> tuple[Job, int]:
    """Fit a calibration on users' corrections, and serve it if it does better"""
    # Only a worker knows which model it has loaded, and it says so with any scores.
    model = score(np.zeros((1, SIDE, SIDE, 3), np.uint8), body.method).model
    return start_job("profiler.calibrate", {"model": model, "without": body.without}), 202


@internal_api.post("/corrections")
def take_corrections(body: Corrections) -> tuple[str, int]:
    """A correction may arrive twice, or after a later one."""
    with transaction() as db:
        for correction in body.items:
            values = correction.model_dump()
            db.execute(
                insert(CorrectionRow)
                .values(values)
                .on_conflict_do_update(
                    index_elements=["user"], set_=values, where=CorrectionRow.made_at < correction.made_at
                )
            )
    return "", 204
