"""From the factors of each picture to the profile of a collection (Sertkan et al., equations 1-3)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..common.arrays import Matrix, Vector

Aggregation = Literal["avg", "rwa"]


def rank_weights(count: int) -> Vector:
    """Weights that fall linearly with a picture's rank and sum to seven."""
    steps_from_last = np.arange(count, 0, -1, dtype=float)
    weights: Vector = 7 * steps_from_last / steps_from_last.sum()
    return weights


def picture_weights(counted: Sequence[bool], aggregation: Aggregation) -> Vector:
    """Each picture's part in the profile. Those that count are ranked among themselves; the rest get 0."""
    weights = np.zeros(len(counted))
    weights[np.flatnonzero(counted)] = rank_weights(sum(counted)) if aggregation == "rwa" else 1
    parts: Vector = weights / weights.sum()
    return parts


def aggregate(pictures: Matrix, aggregation: Aggregation) -> Vector:
    """One profile from one row of factors for each picture, best picture first."""
    profile: Vector = picture_weights([True] * len(pictures), aggregation) @ pictures
    return profile
