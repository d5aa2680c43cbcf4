"""An offset and a slope for each factor, learnt from how people move their sliders.

A person's own score is the calibrated prediction plus noise. They look at only some sliders, and move one
the more surely the further off it is. So a slider left alone is weak evidence that it was right: taking it
for agreement would understate the bias, and ignoring it would overstate it. Any one slider, and any person's
whole answer, may also be nonsense, which bounds what they can do to the fit.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import ndtr

from ...common.arrays import Matrix, Vector
from ...common.factors import FACTORS

MAX_OFFSET = 0.3
SLOPES = (0.5, 1.5)
LEAST_MOVE = 0.0051
"""A slider with steps of 0.01 rounds a score by up to half a step."""
MIN_MOVERS = 10
"""A factor that fewer people moved stays as it is."""
NONSENSE = 0.1
_RESTLESS = 0.8
"""The share of sliders that someone who answers nonsense throughout moves, to anywhere."""
_PRIOR_SPREAD = (0.1, 0.2)
"""How large an offset, and a slope's distance from 1, are expected to be."""
_COUNT = len(FACTORS)


@dataclass(frozen=True)
class Calibration:
    offsets: Vector
    """What is added to a score of 0.5."""
    slopes: Vector

    @classmethod
    def neutral(cls) -> Self:
        return cls(np.zeros(_COUNT), np.ones(_COUNT))

    @classmethod
    def of(cls, details: dict[str, Any]) -> Self:
        return cls(*(np.array([details[part][name] for name in FACTORS]) for part in ("offsets", "slopes")))

    def details(self) -> dict[str, Any]:
        return {part: dict(zip(FACTORS, values.tolist(), strict=True)) for part, values in vars(self).items()}

    def line(self, uncalibrated: Matrix) -> Matrix:
        scores: Matrix = 0.5 + self.offsets + self.slopes * (uncalibrated - 0.5)
        return scores

    def apply(self, uncalibrated: Matrix) -> Matrix:
        return np.clip(self.line(uncalibrated), 0, 1)


@dataclass(frozen=True)
class Votes:
    """One row for each user."""

    uncalibrated: Matrix
    shown: Matrix
    adjusted: Matrix
    weights: Vector

    def __getitem__(self, rows: NDArray[np.bool_]) -> Votes:
        return Votes(*(column[rows] for column in vars(self).values()))

    def moved(self) -> NDArray[np.bool_]:
        return np.abs(self.adjusted - self.shown) > LEAST_MOVE


@dataclass(frozen=True)
class Fit:
    calibration: Calibration
    noise: Vector
    attention: float
    """The share of sliders that people look at."""
    tolerance: float
    """How far off a slider can be before most who look would move it."""

    def surprise(self, votes: Votes) -> Vector:
        """Each user's negative log-likelihood, per slider."""
        wished, noise, tolerance = self.calibration.line(votes.uncalibrated), self.noise, self.tolerance
        spread = np.hypot(noise, tolerance)
        content = tolerance / spread * _bell((wished - votes.shown) / spread)
        left = 1 - self.attention * (1 - content)
        error = (votes.adjusted - wished) / noise
        # A slider at its end stands for any score beyond it.
        at_end = (votes.adjusted == 0) | (votes.adjusted == 1)
        there = _bell(error) / (noise * np.sqrt(2 * np.pi))
        there[at_end] = ndtr(np.where(votes.adjusted == 0, error, -error)[at_end])
        moved = self.attention * (1 - _bell((votes.adjusted - votes.shown) / tolerance)) * there
        likelihood = (1 - NONSENSE) * np.where(votes.moved(), moved, left) + NONSENSE / 2
        careless = np.where(votes.moved(), _RESTLESS, 1 - _RESTLESS).prod(axis=1)
        surprise: Vector = -np.log((1 - NONSENSE) * likelihood.prod(axis=1) + NONSENSE * careless) / _COUNT
        return surprise


def _bell(distance: Matrix) -> Matrix:
    height: Matrix = np.exp(-0.5 * distance**2)
    return height


def fit(votes: Votes, held: Calibration | None = None) -> Fit:
    """The likeliest calibration and habits; or only the habits, for a calibration that is `held` fixed."""
    start = held or Calibration.neutral()
    free = (votes.moved().sum(axis=0) >= MIN_MOVERS) & (held is None)

    def unpacked(numbers: Vector) -> Fit:
        offsets, slopes, noise, (attention, tolerance) = np.split(numbers, _COUNT * np.arange(1, 4))
        return Fit(Calibration(offsets, slopes), noise, attention, tolerance)

    def loss(numbers: Vector) -> float:
        guess = unpacked(numbers)
        strays = np.array([guess.calibration.offsets, guess.calibration.slopes - 1]).T / _PRIOR_SPREAD
        total = _COUNT * votes.weights @ guess.surprise(votes) + (strays**2).sum() / 2
        return float(total / votes.weights.sum())

    bounds = [
        *(
            (-MAX_OFFSET, MAX_OFFSET) if loose else (at, at)
            for loose, at in zip(free, start.offsets, strict=True)
        ),
        *(SLOPES if loose else (at, at) for loose, at in zip(free, start.slopes, strict=True)),
        *[(0.02, 0.3)] * _COUNT,
        (0.05, 1),
        (0.005, 0.3),
    ]
    first = np.concatenate([start.offsets, start.slopes, np.full(_COUNT, 0.12), [0.7, 0.05]])
    return unpacked(minimize(loss, first, method="SLSQP", bounds=bounds, options={"maxiter": 200}).x)
