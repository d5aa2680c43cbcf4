"""The paper's classifier: one layer on a frozen encoder's vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from ...common.arrays import Matrix, Vector

PENALTIES = (1000, 100, 10)
"""Strengths to choose from, for standardised vectors."""


@dataclass(frozen=True)
class OneLayer:
    weights: Matrix
    bias: Vector

    def logits(self, vectors: Matrix) -> Matrix:
        """A column for each class, in ascending order of those that it was fitted on."""
        return vectors @ self.weights.T + self.bias


def fit_one_layer(vectors: Matrix, classes: ArrayLike) -> OneLayer:
    """It needs two or more classes, with three or more texts in each."""
    centre, spread = vectors.mean(0), vectors.std(0) + 1e-6
    search = GridSearchCV(
        LogisticRegression(max_iter=500), {"alpha": PENALTIES}, scoring="neg_log_loss", cv=3
    )
    best = search.fit((vectors - centre) / spread, classes).best_estimator_
    weights, bias = best.coef_ / spread, best.intercept_
    if len(weights) == 1:
        weights, bias = np.vstack([-weights, weights]) / 2, np.hstack([-bias, bias]) / 2
    return OneLayer(weights, bias - weights @ centre)
