"""Orders candidates so that a page is not ten near-copies."""

from typing import Any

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

Groups = NDArray[np.integer[Any]]
"""A number for each candidate's group; 0 for one that is in none."""


def varied_order(
    scores: Vector, meanings: Matrix, cities: Groups, names: Groups, themes: Groups, count: int
) -> list[int]:
    """Maximal marginal relevance: each pick makes the candidates that resemble it less attractive.

    A longer order starts with the shorter one, so pages of it never repeat an item.
    """
    if not (count := min(count, int(np.isfinite(scores).sum()))):
        return []
    # Places with no theme pay the themes' average, or they would soon overtake them all.
    unthemed_share = 1 / max(int(np.count_nonzero(np.bincount(themes)[1:])), 1)
    most_cost = ALIKE_COST * (1 - ALIKE_ABOVE) + SAME_CITY_COST + SAME_NAME_COST
    most_cost += SAME_THEME_COST * count * themes.any()
    hopeful = np.flatnonzero(scores >= np.partition(scores, -count)[-count] - most_cost)
    if len(hopeful) < len(scores):
        meanings, cities, names, themes = meanings[hopeful], cities[hopeful], names[hopeful], themes[hopeful]
    left, overlap = scores[hopeful].astype(float), np.zeros(len(hopeful))
    order: list[int] = []
    for _ in range(count):
        pick = (left - overlap).argmax()
        order.append(int(hopeful[pick]))
        left[pick] = -np.inf
        if themes[pick]:
            left -= SAME_THEME_COST * ((themes == themes[pick]) + unthemed_share * (themes == 0))
        cost = ALIKE_COST * np.maximum(meanings @ meanings[pick] - ALIKE_ABOVE, 0)
        if cities[pick]:
            cost[cities == cities[pick]] += SAME_CITY_COST
        if names[pick]:
            cost[names == names[pick]] += SAME_NAME_COST
        np.maximum(overlap, cost, out=overlap)
    return order
