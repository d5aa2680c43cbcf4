"""The weights that the signals are blended with."""

import numpy as np
from sqlalchemy.orm import Session

from ...common.arrays import Vector
from ...common.versions import serving
from .signals import WEIGHTS


def blend_weights(db: Session) -> Vector:
    """Those refitted here, else the shipped ones."""
    refitted = version.details["weights"] if (version := serving(db, "blend")) else {}
    return np.array([refitted.get(name, shipped) for name, shipped in WEIGHTS.items()])
