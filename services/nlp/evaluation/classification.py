"""The paper's first task: one layer on a frozen encoder's vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.metrics import auc, roc_curve

from ...common.arrays import Matrix
from ..sentiment.metrics import accuracy, macro_f1
from ..sentiment.one_layer import fit_one_layer
from .labelled import Labelled


@dataclass(frozen=True)
class Scores:
    accuracy: float
    macro_f1: float
    auc: float
    """The mean over the classes, each against the rest."""
    curves: list[Matrix]
    """For each class, rows of false and true positive rates."""

    @classmethod
    def of(cls, classes: ArrayLike, probabilities: Matrix) -> Self:
        curves = [
            np.column_stack(roc_curve(np.equal(classes, label), column)[:2])
            for label, column in enumerate(probabilities.T)
        ]
        area = float(np.mean([auc(*curve.T) for curve in curves]))
        return cls(accuracy(classes, probabilities), macro_f1(classes, probabilities), area, curves)


def frozen_scores(data: Labelled, vectors: Matrix) -> Scores:
    layer = fit_one_layer(vectors[: data.fitted], data.classes[: data.fitted])
    return Scores.of(data.classes[data.fitted :], softmax(layer.logits(vectors[data.fitted :]), axis=1))


def commonest_scores(data: Labelled) -> Scores:
    """Always answering with the class that was commonest in fitting."""
    tested = data.classes[data.fitted :]
    return Scores.of(
        tested, np.tile(np.bincount(data.classes[: data.fitted]) / data.fitted, (len(tested), 1))
    )
