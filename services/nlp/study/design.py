"""The study's method: the order in which clusters are shown, and the paired test."""

import hashlib
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from pydantic import Field
from scipy.special import stdtr, stdtrit

from ...common.schemas import Output


class PairedTest(Output):
    """A figure is null where it is undefined: with under two pairs, or differences that are all the same."""

    pairs: int
    difference: float | None = Field(None, description="First minus second; above 0 favours the second")
    interval: tuple[float, float] | None = Field(None, description="95% confidence, of the difference")
    t: float | None = None
    degrees_of_freedom: int | None = None
    p: float | None = Field(None, description="Two-sided")
    cohens_d: float | None = Field(None, description="The differences' mean over their standard deviation")


def rotation(sides: Sequence[int], seed: str) -> list[int]:
    """An order of clusters, given the side of each: shuffled, with one of each side in every two.

    So fatigue falls on both encoders alike, and someone who stops early has still rated both.
    """

    def lot(*key: object) -> bytes:
        return hashlib.sha256(repr((seed, *key)).encode()).digest()

    shuffled = sorted(range(len(sides)), key=lot)
    rounds = zip_longest(*([at for at in shuffled if sides[at] == side] for side in (0, 1)))
    return [at for pair in rounds for at in sorted(pair, key=lambda at: lot(at, "turn")) if at is not None]


def paired_test(first: Sequence[float], second: Sequence[float]) -> PairedTest:
    differences = np.subtract(first, second)
    if not (count := len(differences)):
        return PairedTest(pairs=0)
    mean = differences.mean()
    if np.ptp(differences) < 1e-9:
        return PairedTest(pairs=count, difference=mean)
    deviation = differences.std(ddof=1)
    error = deviation / np.sqrt(count)
    margin = stdtrit(count - 1, 0.975) * error
    return PairedTest(
        pairs=count,
        difference=mean,
        interval=(mean - margin, mean + margin),
        t=mean / error,
        degrees_of_freedom=count - 1,
        p=2 * stdtr(count - 1, -abs(mean / error)),
        cohens_d=mean / deviation,
    )
