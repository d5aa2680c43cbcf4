"""The weights that the signals are blended with."""

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from ...common.arrays import Vector
from ...common.versions import VersionRow
from .signals import WEIGHTS

_REFITTED = select(VersionRow.details["weights"]).where(VersionRow.slot == "blend", VersionRow.serving)


def blend_weights(db: Session) -> Vector:
    """Those refitted here, else the shipped ones."""
    refitted = db.connection().scalar(_REFITTED) or {}
    return np.array([refitted.get(name, shipped) for name, shipped in WEIGHTS.items()])
