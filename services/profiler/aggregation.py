"""From the factors of each picture to the profile of a collection (Sertkan et al., equations 1-3)."""

from typing import Literal

import numpy as np

from ..common.arrays import Matrix, Vector

Aggregation = Literal["avg", "rwa"]


def rank_weights(count: int) -> Vector:
    """Weights that fall linearly with a picture's rank and sum to seven."""
    steps_from_last = np.arange(count, 0, -1, dtype=float)
    weights: Vector = 7 * steps_from_last / steps_from_last.sum()
    return weights


def aggregate(pictures: Matrix, aggregation: Aggregation) -> Vector:
    """One profile from one row of factors for each picture, best picture first."""
    weights = rank_weights(len(pictures)) if aggregation == "rwa" else None
    profile: Vector = np.average(pictures, axis=0, weights=weights)
    return profile
