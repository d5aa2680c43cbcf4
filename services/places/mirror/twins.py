"""One place that two sources list: the same name, type and city, in countries that do not disagree."""

from functools import cached_property

import numpy as np

from ...common.arrays import Vector
from .. import starter
from .places import PlaceColumns
from .slots import NO_SLOTS, Mask, Slots


def _runs(keys: Slots) -> tuple[Slots, Slots]:
    """Where each run of equal keys starts, and how long it is."""
    starts = np.flatnonzero(np.concatenate([[len(keys) > 0], keys[1:] != keys[:-1]]))
    return starts, np.diff(starts, append=len(keys))


class Twins:
    """Among the places as they are now. Make a new one when they change."""

    def __init__(self, places: PlaceColumns) -> None:
        self._places = places

    def _are_twins(self, first: Slots, second: Slots) -> Mask:
        """For namesakes. The first would stand for the second."""
        source, one, other = self._places.source, self._places.country[first], self._places.country[second]
        twins: Mask = (source[first] != source[second]) & ((one == other) | (one == 0) | (other == 0))
        return twins & ~self._branches[second]

    @cached_property
    def _branches(self) -> Mask:
        """Where a source has a name twice in a city, as for a chain, no other listing can stand for them."""
        slots, keys = self._listings
        both = np.column_stack([keys, self._places.source[slots], self._places.country[slots]])
        _, group, sizes = np.unique(both, axis=0, return_inverse=True, return_counts=True)
        return self._places.mask(slots[sizes[group] > 1])

    @cached_property
    def _listings(self) -> tuple[Slots, Slots]:
        """The places with a namesake in another source, and their keys, group by group.

        Best first: with a country, the operator's own before the starter's, rated, and then the older.
        """
        places, slots = self._places, np.flatnonzero(self._places.present & (self._places.city_key != 0))
        slots = slots[np.argsort(places.namesake[slots])]
        if len(slots):
            (starts, sizes), sources = _runs(places.namesake[slots]), places.source[slots]
            mixed = np.minimum.reduceat(sources, starts) != np.maximum.reduceat(sources, starts)
            slots = slots[np.repeat(mixed, sizes)]
        is_starter = places.labels["source"].among(places.source[slots], [starter.SOURCE])
        standing = (
            places.country[slots] == 0,
            is_starter,
            np.isnan(places.rating[slots]),
            places.numbers[slots],
        )
        slots = slots[np.lexsort((*standing[::-1], places.namesake[slots]))]
        return slots, places.namesake[slots]

    def _outdone(self, slots: Slots) -> Slots:
        """Of places that lie group by group and best first, the twins of a better one that stays."""
        places, found = self._places, [NO_SLOTS]
        while len(slots):
            starts, sizes = _runs(places.namesake[slots])
            leaders = np.repeat(slots[starts], sizes)
            twins = self._are_twins(leaders, slots)
            found.append(slots[twins])
            slots = slots[~twins & (places.country[slots] != places.country[leaders])]
        return np.concatenate(found)

    def hidden(self, mask: Mask) -> Slots:
        """The places in the mask that a better source in it lists too."""
        slots, _ = self._listings
        return self._outdone(slots[mask[slots]])

    def lesser(self, slots: Slots, scores: Vector) -> Mask:
        """Of one place in several sources, the listing with the best score stays: it has the ratings."""
        if not len(self._listings[0]):
            return np.zeros(len(slots), bool)
        listed = np.flatnonzero(self._places.mask(self._listings[0])[slots])
        order = np.lexsort((-scores[listed], self._places.namesake[slots[listed]]))
        return self._places.mask(self._outdone(slots[listed[order]]))[slots]

    def leave_out(self, mask: Mask, slots: Slots) -> None:
        """Take these places from the mask, under whichever source they are listed."""
        mask[slots] = False
        (listings, keys), places = self._listings, self._places
        if not len(listings) or not len(slots):
            return
        starts, ends = (np.searchsorted(keys, places.namesake[slots], side) for side in ("left", "right"))
        for at in np.flatnonzero(starts < ends):
            namesakes = listings[starts[at] : ends[at]]
            mask[namesakes[self._are_twins(slots[[at]], namesakes)]] = False
