"""Why a profile is as it is, and how sure it is."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from pydantic import Field
from scipy.special import ndtri

from ..common.arrays import Matrix, Vector
from ..common.schemas import Output
from .scored import Doubt, Sight

COVERAGE = 0.8
"""How often the true score is meant to lie within the margin."""
RAISES = 0.5
"""The least score with which a picture is said to raise a factor."""
FAINTEST_THEME = 0.2
"""The least share of one picture that counts as a theme."""
FAINTEST_CAUSE = 0.1
"""The least share with which a concept is named as a cause. Ruins look a little like a football stadium."""


class Explanation(Output):
    pictures: list[int] = Field(
        description="Indexes of the pictures that score 0.5 or more, by what they add"
    )
    concepts: list[str] = Field(description="What in those pictures stands for the factor")


def _ranked(
    sights: Sequence[Sequence[Sight]], weights: Vector, factor: int | None
) -> list[tuple[str, float]]:
    totals: defaultdict[str, float] = defaultdict(float)
    for seen, weight in zip(sights, weights, strict=True):
        for sight in seen:
            totals[sight.concept] += weight * sight.share * (1 if factor is None else sight.loadings[factor])
    return sorted(((name, total) for name, total in totals.items() if total > 0), key=lambda pair: -pair[1])


def themes(sights: Sequence[Sequence[Sight]], weights: Vector) -> list[str]:
    """Up to seven travel concepts that run through the pictures that count."""
    return [name for name, total in _ranked(sights, np.sign(weights), None)[:7] if total >= FAINTEST_THEME]


def explain(factor: int, pictures: Matrix, sights: Sequence[Sequence[Sight]], weights: Vector) -> Explanation:
    added = weights * pictures[:, factor] * (pictures[:, factor] >= RAISES)
    clear = [[sight for sight in seen if sight.share >= FAINTEST_CAUSE] for seen in sights]
    concepts = _ranked(clear, added, factor)[:3]
    return Explanation(
        pictures=[int(at) for at in np.argsort(-added, kind="stable") if added[at] > 0],
        concepts=[name for name, total in concepts if total >= concepts[0][1] / 4],
    )


def margins(pictures: Matrix, weights: Vector, doubt: Doubt) -> Vector:
    """Half the width of each factor's interval: the model's own error, and the luck of a few pictures.

    A few pictures say little about their own spread, so the usual spread counts as two more of them.
    """
    count = 1 / (weights**2).sum()
    squares = count * weights @ (pictures - weights @ pictures) ** 2
    spread = (squares + 2 * np.array(doubt.of_picture)) / (count + 1)
    half: Vector = ndtri((1 + COVERAGE) / 2) * np.sqrt(np.array(doubt.of_album) + spread / count)
    return np.minimum(half, 1)
