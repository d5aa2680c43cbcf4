"""How many people are behind each of some places."""

from typing import NamedTuple, Self

import numpy as np

from ...common.arrays import Vector
from .slots import NO_SLOTS, Slots


class Votes(NamedTuple):
    slots: Slots = NO_SLOTS
    """In rising order."""
    counts: Vector = np.zeros(0)

    @classmethod
    def cast(cls, places: Slots, users: Slots, weights: Vector | None = None) -> Self:
        """Each user counts once for a place, as 1 or with their weight."""
        _, once = np.unique(places.astype(np.int64) << 32 | users, return_index=True)
        slots, turns = np.unique(places[once], return_inverse=True)
        return cls(slots, np.bincount(turns, None if weights is None else weights[once]).astype(float))

    def of(self, slots: Slots) -> Vector:
        if not len(self.slots):
            return np.zeros(len(slots))
        at = np.searchsorted(self.slots, slots).clip(max=len(self.slots) - 1)
        counts: Vector = self.counts[at] * (self.slots[at] == slots)
        return counts
