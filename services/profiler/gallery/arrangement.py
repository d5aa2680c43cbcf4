"""Laying pictures out so that similar ones are near each other, and none hides another."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
lazy from sklearn.manifold import TSNE

from ...common.arrays import Matrix

CELLS_A_PICTURE = 1.8
"""The spare cells are the gaps between groups."""
SHAPE = 1.4


def arrange(vectors: Matrix) -> NDArray[np.int_]:
    """A column and a row for each vector: the free cell nearest to where t-SNE puts it."""
    if len(vectors) < 3:
        return np.array([(at, 0) for at in range(len(vectors))], int).reshape(-1, 2)
    columns = math.ceil(math.sqrt(CELLS_A_PICTURE * len(vectors) * SHAPE))
    rows = math.ceil(CELLS_A_PICTURE * len(vectors) / columns)
    points = _projected(vectors)
    spread = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9) * (columns - 1, rows - 1)
    cells = np.indices((columns, rows)).reshape(2, -1).T
    taken = cells[linear_sum_assignment(cdist(spread, cells, "sqeuclidean"))[1]]
    placed: NDArray[np.int_] = taken - taken.min(0)
    return placed


def _projected(vectors: Matrix) -> Matrix:
    if not np.ptp(vectors, axis=0).any():
        return np.zeros((len(vectors), 2))
    perplexity = float(np.clip(len(vectors) / 5, 1.5, 12))
    # The default steps are for thousands of points, and would fling some of these few out of their groups.
    gentle = {"learning_rate": 5, "early_exaggeration": 4, "max_iter": 500}
    projection = TSNE(perplexity=perplexity, metric="cosine", method="exact", random_state=0, **gentle)
    points: Matrix = projection.fit_transform(vectors)
    return points
