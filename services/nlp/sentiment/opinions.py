"""From what each sentence says to what a review thinks of each aspect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...common.arrays import Matrix
from .scale import ASPECTS, Aspect

MENTIONED = 0.4
"""The chance above which a sentence counts as judging an aspect."""
DECIDED = 1 / 3
"""How far praise must outweigh complaint, or the reverse. Short of that, the opinion is neutral."""
QUOTE_LENGTH = 90


@dataclass(frozen=True)
class Opinion:
    aspect: Aspect
    label: int
    start: int
    length: int
    aptness: float


def opinions(spans: Sequence[tuple[int, int]], mentioned: Matrix, polarity: Matrix) -> list[Opinion]:
    """The best quote is sure, speaks of little else, and is about a line long."""
    lengths = np.array([end - start for start, end in spans])
    readable = np.exp(-(np.log(lengths / QUOTE_LENGTH) ** 2) / 3) / np.sqrt(np.maximum(mentioned.sum(1), 1))
    weights = np.where(mentioned > MENTIONED, mentioned, 0)
    found = []
    for at in np.flatnonzero(weights.any(0)):
        negative, _, positive = weights[:, at] @ polarity[:, at] / weights[:, at].sum()
        label = 0 if negative - positive > DECIDED else 2 if positive - negative > DECIDED else 1
        aptness = weights[:, at] * polarity[:, at, label] ** 2 * readable
        best = int(aptness.argmax())
        found.append(Opinion(ASPECTS[at], label, spans[best][0], int(lengths[best]), float(aptness[best])))
    return found
