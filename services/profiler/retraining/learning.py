"""Fitting an adjustment to labelled pictures, and measuring models on those that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.model_selection import GroupKFold

from ...common.arrays import Matrix, Vector
from .adjustment import Adjustment, closeness, log_odds
from .labels import Labelled, classes
from .split import Groups

MOST_ANCHORS = 400
PENALTIES = (0.003, 0.02, 0.15)
FOLDS = 4
SHUFFLES = 500
CONSTANT_BRIER = 0.25


@dataclass(frozen=True)
class Targets:
    """The range in which each example's factors should lie. An example is the mean of some pictures."""

    low: Matrix
    high: Matrix
    means: Any
    """A sparse matrix that takes pictures to examples."""

    @classmethod
    def of(cls, pictures: Sequence[Labelled]) -> Self:
        _, first, example, sizes = np.unique(
            [one.example for one in pictures], return_index=True, return_inverse=True, return_counts=True
        )
        ranges = np.array([pictures[at].ranges for at in first])
        return cls(
            ranges[..., 0], ranges[..., 1], csr_array((1 / sizes[example], (example, range(len(pictures)))))
        )

    def misses(self, examples: Matrix) -> Matrix:
        """How far above or below its range each score lies."""
        return examples - np.clip(examples, self.low, self.high)

    def error(self, factors: Matrix) -> float:
        return self._rmse(self.means @ factors)

    def error_by_luck(self, factors: Matrix) -> float:
        """The error that these scores beat one time in twenty when they are dealt out at random."""
        draw, examples = np.random.default_rng(0), self.means @ factors
        return float(np.quantile([self._rmse(draw.permutation(examples)) for _ in range(SHUFFLES)], 0.05))

    def _rmse(self, examples: Matrix) -> float:
        return float(np.sqrt((self.misses(examples) ** 2).sum() / (self.high - self.low < 1).sum()))


def _fit(vectors: Matrix, factors: Matrix, targets: Targets, penalty: float) -> Adjustment:
    """Kernel regression by Nyström's method. The penalty pulls it towards no change."""
    anchors = vectors[np.random.default_rng(0).permutation(len(vectors))[:MOST_ANCHORS]]
    spread, axes = np.linalg.eigh(closeness(anchors, anchors).astype(float))
    whitening = axes[:, spread > 1e-3] / np.sqrt(spread[spread > 1e-3])
    inputs, prior = closeness(vectors, anchors) @ whitening, log_odds(factors)

    def loss_and_gradient(flat: Vector) -> tuple[float, Vector]:
        weights = flat.reshape(inputs.shape[1], -1)
        scores = expit(prior + inputs @ weights)
        misses = targets.misses(targets.means @ scores)
        slopes = targets.means.T @ misses * scores * (1 - scores)
        loss = float((misses**2).sum() + penalty * flat @ flat)
        return loss, 2 * (inputs.T @ slopes + penalty * weights).ravel()

    start = np.zeros(inputs.shape[1] * factors.shape[1])
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    return Adjustment(anchors, (whitening @ best.reshape(inputs.shape[1], -1)).astype(np.float32))


def fit_adjustment(
    pictures: Sequence[Labelled], vectors: Matrix, factors: Matrix, groups: Groups
) -> Adjustment:
    """`factors` are the current model's. Cross-validation decides how far to move away from them."""

    def fit(chosen: NDArray[np.bool_], penalty: float) -> Adjustment:
        return _fit(vectors[chosen], factors[chosen], Targets.of(list(compress(pictures, chosen))), penalty)

    def error(penalty: float) -> float:
        guesses = np.zeros_like(factors)
        for _, fold in GroupKFold(FOLDS).split(vectors, groups=groups):
            others = np.isin(range(len(vectors)), fold, invert=True)
            guesses[fold] = fit(others, penalty).applied(factors[fold], vectors[fold])
        return Targets.of(pictures).error(guesses)

    return fit(np.ones(len(vectors), bool), min(PENALTIES, key=error))


def balanced_brier(pictures: Sequence[Labelled], factors: Matrix) -> float:
    """The classifiers' squared error, with both classes weighing the same. No constant guess beats 0.25."""
    errors = [
        (np.mean((1 - scores[positive]) ** 2) + np.mean(scores[negative] ** 2)) / 2
        for scores, positive, negative in zip(factors.T, *(side.T for side in classes(pictures)), strict=True)
        if positive.any() and negative.any()
    ]
    return float(np.mean(errors)) if errors else CONSTANT_BRIER
