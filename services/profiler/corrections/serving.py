"""Puts a traveller's profile through the calibration that serves."""

from contextlib import suppress

import numpy as np
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from ...common.database import transaction
from ...common.factors import Factors, Prediction, Uncalibrated
from ...common.versions import VersionRow, serving
from .calibration import Calibration

SLOT = "calibration"


def calibration_for(db: Session, picture_model: str) -> VersionRow | None:
    version = serving(db, SLOT)
    return version if version and version.details["picture_model"] == picture_model else None


def calibrated[Profile: Prediction](profile: Profile) -> Profile:
    changes: dict[str, object] = {"uncalibrated": Uncalibrated(factors=profile.factors, model=profile.model)}
    # With Postgres down a traveller still gets a profile, whose `model` then names no calibration.
    with suppress(OperationalError), transaction() as db:
        if version := calibration_for(db, profile.model):
            scores = Calibration.of(version.details).apply(np.array(profile.factors.scores()))
            changes |= {"factors": Factors.of(scores), "model": f"{profile.model}+{version.id}"}
    return profile.model_copy(update=changes)
