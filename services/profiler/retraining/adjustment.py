"""What an operator's pictures have taught the picture head."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from ...common.arrays import Matrix

SHARPNESS = 5
"""Two unrelated photos have a cosine of about 0.45, and so a closeness of 0.06."""


def closeness(pictures: Matrix, anchors: Matrix) -> Matrix:
    near: Matrix = np.exp(SHARPNESS * (pictures @ anchors.T - 1))
    return near


def log_odds(factors: Matrix) -> Matrix:
    odds: Matrix = logit(np.clip(factors, 1e-4, 1 - 1e-4))
    return odds


@dataclass(frozen=True)
class Adjustment:
    """A shift of the factors' log odds, which fades for pictures unlike those that it was learnt from."""

    anchors: Matrix
    weights: Matrix

    def applied(self, factors: Matrix, pictures: Matrix) -> Matrix:
        shifted: Matrix = expit(log_odds(factors) + closeness(pictures, self.anchors) @ self.weights)
        return shifted

    def after(self, earlier: Self | None) -> Self:
        """One adjustment that does the work of both."""
        if earlier is None:
            return self
        return type(self)(
            np.concatenate([earlier.anchors, self.anchors]), np.concatenate([earlier.weights, self.weights])
        )
