"""How well predicted probabilities match true classes, and how to make them honest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.metrics import f1_score

from ...common.arrays import Matrix, Vector

LEAN = 0.3
"""A text counts by its class's share to the power of minus this. At 0, neutral is chosen too seldom."""


def macro_f1(classes: ArrayLike, scores: Matrix) -> float:
    """Over the classes that occur."""
    return float(f1_score(classes, scores.argmax(1), labels=np.unique(classes), average="macro"))


def accuracy(classes: ArrayLike, scores: Matrix) -> float:
    return float(np.mean(scores.argmax(1) == classes))


def calibration_error(classes: ArrayLike, probabilities: Matrix) -> float:
    """The mean gap between confidence and accuracy, in ten bins of confidence."""
    confidence = probabilities.max(1)
    gaps = confidence - (probabilities.argmax(1) == classes)
    return float(np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), gaps)).sum() / len(gaps))


@dataclass(frozen=True)
class Calibration:
    """A weight for each model's logits, and an offset for each class."""

    weights: Vector
    offsets: Vector

    def __call__(self, *logits: Matrix) -> Matrix:
        probabilities: Matrix = softmax(np.tensordot(self.weights, logits, 1) + self.offsets, axis=1)
        return probabilities

    @classmethod
    def fit(cls, classes: ArrayLike, *logits: Matrix) -> Self:
        """By maximum likelihood on held-out texts, with a pull that decides when they are few."""
        truth, stacked = np.asarray(classes, int), np.array(logits, float)
        worth = np.bincount(truth)[truth] ** -LEAN
        start = np.array([1 / len(logits)] * len(logits) + [0.0] * stacked.shape[2])

        def loss(numbers: Vector) -> float:
            mixed = np.tensordot(numbers[: len(logits)], stacked, 1) + numbers[len(logits) :]
            likelihoods = log_softmax(mixed, 1)[np.arange(len(truth)), truth]
            return float(np.sum((numbers - start) ** 2) - likelihoods @ worth / worth.mean())

        return cls(*np.split(minimize(loss, start).x, [len(logits)]))
