"""Where a topic board's circles go."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....common.arrays import Matrix, Vector

SIDE = 400
INK = 0.24
"""The share of the map that the circles cover."""
SMALLEST, LARGEST = 14, 64
APART = 32
"""Circles may overlap, as their topics do, but each keeps a centre that can be read and tapped."""


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float


def circles(topics: Sequence[dict[str, Any]]) -> list[Circle]:
    """Each one's area goes with its topic's size, and both axes have one scale."""
    if not topics:
        return []
    sizes = np.array([topic["size"] for topic in topics])
    radii = np.clip(SIDE * np.sqrt(INK * sizes / sizes.sum() / np.pi), SMALLEST, LARGEST)
    points = np.array([(topic["x"], topic["y"]) for topic in topics], float)
    points -= (points.max(0) + points.min(0)) / 2
    points *= (SIDE / 2 - radii.max() - 6) / max(np.abs(points).max(), 1e-9)
    centres = _parted(points, radii) + SIDE / 2
    return [Circle(*row) for row in np.column_stack([centres, radii]).round(1).tolist()]


def _parted(points: Matrix, radii: Vector) -> Matrix:
    reach = SIDE / 2 - radii[:, None] - 4
    # The smaller of two is drawn on top, and must stay off the other's number.
    wanted = np.maximum(APART, np.minimum.outer(radii, radii) + SMALLEST)[..., None]
    turns = np.arange(len(points))
    points = points.copy()
    points += 0.01 * np.column_stack([np.cos(turns), np.sin(turns)])  # Twins need a direction.
    for _ in range(100):
        offsets = points[:, None] - points
        gaps = np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-9)
        points[:] = np.clip(
            points + (offsets / gaps * np.maximum(wanted - gaps, 0)).sum(1) / 2, -reach, reach
        )
    return points
