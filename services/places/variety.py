"""Orders candidates so that a page is not ten near-copies."""

from collections.abc import Sequence

import numpy as np

from ..common.arrays import Matrix, Vector

ALIKE_ABOVE = 0.55
"""The cosine above which two descriptions start to read as the same thing."""
ALIKE_COST = 0.25
SAME_CITY_COST = 0.02
SAME_NAME_COST = 0.2


def varied_order(
    scores: Vector, meanings: Matrix, cities: Sequence[str | None], names: Sequence[str], count: int
) -> list[int]:
    """Maximal marginal relevance: each pick makes the candidates that resemble it less attractive.

    A longer order starts with the shorter one, so pages of it never repeat an item.
    """
    city, name = (np.unique([key or "" for key in keys], return_inverse=True)[1] for keys in (cities, names))
    has_city = np.array([key is not None for key in cities])
    left = scores.astype(float)
    overlap = np.zeros(len(scores))
    order: list[int] = []
    for _ in range(min(count, len(scores))):
        pick = int(np.argmax(left - overlap))
        order.append(pick)
        left[pick] = -np.inf
        cost = ALIKE_COST * np.maximum(meanings @ meanings[pick] - ALIKE_ABOVE, 0)
        cost += SAME_CITY_COST * (has_city & (city == city[pick])) + SAME_NAME_COST * (name == name[pick])
        overlap = np.maximum(overlap, cost)
    return order
