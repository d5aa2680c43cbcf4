"""What a traveller's history says of each candidate, as numbers that the blend weighs."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...common.arrays import Matrix, Vector, unit
from .facts import USUAL_RATING, Facts, History

WEIGHTS = {
    # Fitted on the training ratings of London's attractions and of US hotels together.
    "popularity": 0.7,
    "co_visits": 1.72,
    "rare_co_visits": 0.61,
    "same_city": 1.72,
    "next_city": 0.51,
    "meaning": 2.36,
    "name": 1.43,
    "factors": 0.72,
    "as_popular": 0.12,
    "as_reviewed": 0.29,
    "as_rated": 0.45,
    # Chosen, since those ratings say nothing of them.
    "reviews": 0.05,
    "paired": 2.0,
    "like_minded": 1.5,
    "quality": 0.3,
    "disliked": 1.5,
}
NEVER_REFITTED = ("quality", "disliked")
"""People do go to bad places and to more of what they disliked, but that is no reason to send them."""


def _crowd(history: History, candidates: Facts) -> dict[str, Vector]:
    known, trips = history.places, history.trips
    there, shared, lengths = trips.to(candidates.slots), trips.to(known.slots), trips.lengths
    stance = np.where(history.liked, 1, 0.5)
    rarity = shared.by_trip(stance / np.sqrt(known.raters + 5)) / np.sqrt(lengths * len(known.slots))
    walk = there.by_place(shared.by_trip(stance / (known.raters + 5)) / lengths)
    city = np.unique(np.concatenate([known.cities, candidates.cities]), return_inverse=True)[1]
    theirs, city, has_city = city[: len(known.slots)], city[len(known.slots) :], candidates.cities != 0
    return {
        "co_visits": np.log1p(there.by_place(shared.by_trip(stance) ** 2 / lengths)),
        "rare_co_visits": np.log1p(30 * there.by_place(rarity) / np.sqrt(candidates.raters + 5)),
        "same_city": has_city * np.log1p(np.bincount(theirs, minlength=city.max() + 1)[city]),
        "next_city": has_city * np.log1p(20 * np.bincount(city, walk)[city] / max(float(walk.sum()), 1e-9)),
    }


def _name_likeness(
    known: NDArray[np.uint32], liked: NDArray[np.bool_], candidates: NDArray[np.uint32]
) -> Vector:
    """Each candidate's best cosine with a liked place's name, where rare words weigh more."""
    names = np.concatenate([known, candidates])
    used = np.flatnonzero(names != 0)
    name = used // names.shape[1]
    _, word, counts = np.unique(names.ravel()[used], return_inverse=True, return_counts=True)
    weight = np.log(len(names) / counts)[word]
    weight /= np.sqrt(np.bincount(name, weight**2) + 1e-9)[name]
    starts = np.concatenate([[0], np.bincount(name, minlength=len(names)).cumsum()])
    vectors = csr_array((weight, word, starts), (len(names), len(counts)))
    cosines = vectors[np.flatnonzero(liked)] @ vectors.T
    best = np.zeros(len(names))
    np.maximum.at(best, cosines.indices, cosines.data)
    return best[len(known) :]


def _closeness(values: Vector, usual: Vector) -> Vector:
    """Minus the distance from their usual value. An unknown one is neither near nor far."""
    usual, unknown = usual[~np.isnan(usual)], np.isnan(values)
    if not len(usual) or unknown.all():
        return np.zeros(len(values))
    closeness: Vector = -np.abs(values - usual.mean())
    if unknown.any():
        closeness[unknown] = closeness[~unknown].mean()
    return closeness


def _likeness(history: History, candidates: Facts) -> dict[str, Vector]:
    known, liked = history.places, history.liked
    shunned = (known.meanings[~liked] @ candidates.meanings.T).max(axis=0, initial=0)
    found = {"disliked": -np.maximum(2 * shunned - 1, 0)}
    if liked.any():
        found |= {
            "meaning": candidates.meanings @ known.meanings[liked].mean(axis=0),
            "name": _name_likeness(known.name_words, liked, candidates.name_words),
            "factors": unit(candidates.factors) @ unit(known.factors[liked]).mean(axis=0),
            "as_popular": _closeness(np.log1p(candidates.raters), np.log1p(known.raters[liked])),
            "as_reviewed": _closeness(np.log1p(candidates.reviews), np.log1p(known.reviews[liked])),
            "as_rated": _closeness(candidates.ratings, known.ratings[liked]),
        }
    return found


def signals(history: History, candidates: Facts) -> Matrix:
    """A row for each candidate, and a column for each name in WEIGHTS."""
    found = {
        "popularity": np.log1p(candidates.raters),
        "reviews": np.log1p(np.fmax(candidates.reviews, 0)),
        "quality": candidates.ratings - USUAL_RATING,
        "paired": np.log1p(history.paired.of(candidates.slots)),
        "like_minded": np.log1p(history.like_minded.of(candidates.slots)),
    }
    if len(history.places.slots):
        found |= _crowd(history, candidates) | _likeness(history, candidates)
    none = np.zeros(len(candidates.slots))
    return np.array([found.get(name, none) for name in WEIGHTS]).T
