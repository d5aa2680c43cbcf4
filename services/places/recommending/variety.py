"""Orders candidates so that a page is not ten near-copies."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Matrix, Vector

ALIKE_ABOVE = 0.55
"""The cosine above which two descriptions start to read as the same thing."""
ALIKE_COST = 0.25
SAME_CITY_COST = 0.02
SAME_NAME_COST = 0.2
SAME_THEME_COST = 0.04
"""Paid again at each pick, so that every theme of a traveller's pictures gets its turn."""

Labels = Sequence[str | None]


def _groups(labels: Labels) -> NDArray[np.intp]:
    """A number for each label; those with none are each in a group of their own."""
    numbers: dict[str | int, int] = {}
    return np.array([numbers.setdefault(label or at, at) for at, label in enumerate(labels)])


def varied_order(
    scores: Vector, meanings: Matrix, cities: Labels, names: Labels, themes: Labels, count: int
) -> list[int]:
    """Maximal marginal relevance: each pick makes the candidates that resemble it less attractive.

    A longer order starts with the shorter one, so pages of it never repeat an item.
    """
    city, name, theme = map(_groups, (cities, names, themes))
    themed = np.array([label is not None for label in themes])
    # Places with no theme pay the themes' average, or they would soon overtake them all.
    unthemed_share = ~themed / max(len(set(theme[themed])), 1)
    left = scores.astype(float)
    overlap = np.zeros(len(scores))
    order: list[int] = []
    for _ in range(min(count, len(scores))):
        pick = int(np.argmax(left - overlap))
        order.append(pick)
        left[pick] = -np.inf
        left -= SAME_THEME_COST * themed[pick] * ((theme == theme[pick]) + unthemed_share)
        cost = ALIKE_COST * np.maximum(meanings @ meanings[pick] - ALIKE_ABOVE, 0)
        cost += SAME_CITY_COST * (city == city[pick]) + SAME_NAME_COST * (name == name[pick])
        overlap = np.maximum(overlap, cost)
    return order
