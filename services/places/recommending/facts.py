"""What the signals are computed from: places column by column, and a traveller's history."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Matrix, Vector
from ..mirror.places import PlaceColumns
from ..mirror.slots import NO_SLOTS, Mask, Slots, pick
from ..mirror.votes import Votes

USUAL_RATING = 4.2


@dataclass(frozen=True)
class Facts:
    slots: Slots
    name_hashes: NDArray[np.uint32]
    name_words: NDArray[np.uint32]
    cities: Slots
    """A number for each city and country, since names recur; 0 where there is no city."""
    meanings: Matrix
    factors: Matrix
    raters: Vector
    ratings: Vector
    """Our users' mean, drawn towards the catalogue's rating."""
    reviews: Vector
    """NaN where unknown."""

    @classmethod
    def of(cls, places: PlaceColumns, slots: Slots, model: int) -> Self:
        city, raters, listed = (
            places.city_key[slots].astype(np.int64),
            places.raters[slots],
            places.rating[slots],
        )
        return cls(
            slots=slots,
            name_hashes=places.name_hash[slots],
            name_words=places.name_words.take(slots, axis=0),
            cities=(city << 16 | places.country[slots]) * (city != 0),
            meanings=places.meanings(slots, model),
            factors=pick(places.factors, slots),
            raters=raters.astype(float),
            ratings=(places.total[slots] + 5 * np.where(np.isnan(listed), USUAL_RATING, listed))
            / (raters + 5),
            reviews=places.review_count[slots],
        )


class Incidence(NamedTuple):
    """A sparse matrix of trips by places, with a 1 for each visit. scipy's take too long to make."""

    trips: Slots
    places: Slots
    shape: tuple[int, int]

    def by_trip(self, of_places: Vector) -> Vector:
        return np.bincount(self.trips, of_places[self.places], self.shape[0]).astype(float)

    def by_place(self, of_trips: Vector) -> Vector:
        return np.bincount(self.places, of_trips[self.trips], self.shape[1]).astype(float)

    def dense(self) -> Matrix:
        matrix = np.zeros(self.shape, np.float32)
        matrix[self.trips, self.places] = 1
        return matrix


class Trips(NamedTuple):
    """The places of other travellers, visit by visit."""

    trips: Slots = NO_SLOTS
    places: Slots = NO_SLOTS
    lengths: Slots = NO_SLOTS

    def to(self, slots: Slots) -> Incidence:
        """The visits to these places."""
        column = np.zeros(max(self.places.max(initial=0), slots.max(initial=0)) + 1, np.int16)
        column[slots] = np.arange(1, len(slots) + 1)
        found = column[self.places]
        visits = np.flatnonzero(found != 0)
        return Incidence(
            self.trips[visits], found[visits].astype(np.intp) - 1, (len(self.lengths), len(slots))
        )


@dataclass(frozen=True)
class History:
    places: Facts
    names: list[str]
    liked: Mask
    """False for a place that they rated low."""
    trips: Trips = field(default_factory=Trips)
    """Of the travellers who have been to some of the same places."""
    paired: Votes = field(default_factory=Votes)
    """How many people paired each place with one of theirs."""
    like_minded: Votes = field(default_factory=Votes)
    """The summed similarity of the cognitive neighbours who chose each place."""
