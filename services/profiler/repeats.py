"""Noticing the same photo twice, though resized or recompressed."""

import numpy as np

from ..common.arrays import unit
from .pictures import SIDE, Pixels

CELLS = 28
LEAST_LIKENESS = 0.9
"""The correlation of two pictures' edges. Layouts alone would confuse any two horizons."""
MOST_COLOUR_CHANGE = 8
"""The mean difference of their cells, out of 255."""


def originals(pixels: Pixels) -> list[int | None]:
    """For each picture, the index of the first one that it repeats, if any."""
    count, cell = len(pixels), SIDE // CELLS
    rows = pixels.reshape(count, CELLS, cell, -1).sum(axis=2, dtype=np.float32)
    cells = rows.reshape(count, CELLS, CELLS, cell, 3).sum(axis=3) / cell**2
    grey = cells.mean(axis=3)
    edges = np.hstack([np.diff(grey, axis=axis).reshape(count, -1) for axis in (1, 2)])
    # The root keeps one strong edge from deciding; the constant makes two blank pictures alike.
    outlines = unit(np.column_stack([np.sign(edges) * np.abs(edges) ** 0.5, np.ones(count)]))
    found: list[int | None] = []
    for index, likeness in enumerate(outlines @ outlines.T):
        alike = (
            earlier
            for earlier in range(index)
            if found[earlier] is None
            and likeness[earlier] >= LEAST_LIKENESS
            and np.abs(cells[earlier] - cells[index]).mean() <= MOST_COLOUR_CHANGE
        )
        found.append(next(alike, None))
    return found
