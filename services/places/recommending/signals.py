"""What a traveller's history says of each candidate, as numbers that the blend weighs."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...common.arrays import Matrix, Vector, unit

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
USUAL_RATING = 4.2


@dataclass(frozen=True)
class Facts:
    """Some places, column by column."""

    ids: list[str]
    names: list[str]
    name_keys: list[str]
    cities: list[str | None]
    """Each with its country after a bar, since names recur."""
    meanings: Matrix
    factors: Matrix
    raters: Vector
    ratings: Vector
    """Our users' mean, drawn towards the catalogue's rating."""
    reviews: Vector
    """NaN where unknown."""


@dataclass(frozen=True)
class History:
    places: Facts
    liked: NDArray[np.bool_]
    """False for a place that they rated low."""
    trips: Sequence[Sequence[str]] = ()
    """All the places of each traveller who has been to one of theirs."""
    paired: Mapping[str, float] = field(default_factory=dict)
    """How many people paired each place with one of theirs."""
    like_minded: Mapping[str, float] = field(default_factory=dict)
    """The summed similarity of the cognitive neighbours who chose each place."""


def _incidence(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> Any:
    """A sparse matrix with a 1 where a row holds a column's key."""
    position = {key: at for at, key in enumerate(columns)}
    kept = [[position[key] for key in row if key in position] for row in rows]
    indexes = np.array([at for row in kept for at in row], np.int32)
    return csr_array(
        (np.ones(len(indexes)), indexes, np.cumsum([0, *map(len, kept)])), shape=(len(rows), len(columns))
    )


def co_visitors(history: History, place_ids: Sequence[str]) -> Matrix:
    """How many travellers went to both, for each of these places and each place of the history."""
    counts: Matrix = (
        _incidence(history.trips, place_ids).T @ _incidence(history.trips, history.places.ids)
    ).toarray()
    return counts


def _crowd(history: History, candidates: Facts) -> dict[str, Vector]:
    known, there = history.places, _incidence(history.trips, candidates.ids)
    shared = _incidence(history.trips, known.ids)
    lengths = np.array([len(trip) for trip in history.trips], float)
    stance = np.where(history.liked, 1, 0.5)
    rarity = shared @ (stance / np.sqrt(known.raters + 5)) / np.sqrt(lengths * len(known.ids))
    walk = there.T @ (shared @ (stance / (known.raters + 5)) / lengths)
    city = np.unique([name or "" for name in candidates.cities], return_inverse=True)[1]
    visits = Counter(filter(None, known.cities))
    has_city = np.array([name is not None for name in candidates.cities])
    return {
        "co_visits": np.log1p(there.T @ ((shared @ stance) ** 2 / lengths)),
        "rare_co_visits": np.log1p(30 * (there.T @ rarity) / np.sqrt(candidates.raters + 5)),
        "same_city": np.log1p([visits[name or ""] for name in candidates.cities]),
        "next_city": has_city * np.log1p(20 * np.bincount(city, walk)[city] / max(walk.sum(), 1e-9)),
    }


def _name_cosines(known: Sequence[str], candidates: Sequence[str]) -> Matrix:
    words = [sorted(set(name.split())) for name in (*known, *candidates)]
    counts = Counter(word for name in words for word in name)
    rarity = np.array([math.log(len(words) / count) for count in counts.values()])
    vectors = _incidence(words, list(counts)) * rarity
    vectors = csr_array(vectors / np.sqrt((vectors * vectors).sum(axis=1) + 1e-9)[:, None])
    cosines: Matrix = (vectors[len(known) :] @ vectors[: len(known)].T).toarray()
    return cosines


def _closeness(values: Vector, usual: Vector) -> Vector:
    """Minus the distance from their usual value. An unknown one is neither near nor far."""
    if np.isnan(usual).all() or np.isnan(values).all():
        return np.zeros(len(values))
    closeness = -np.abs(values - np.nanmean(usual))
    filled: Vector = np.nan_to_num(closeness, nan=float(np.nanmean(closeness)))
    return filled


def _likeness(history: History, candidates: Facts) -> dict[str, Vector]:
    known, liked = history.places, history.liked
    cosines = candidates.meanings @ known.meanings.T
    found = {"disliked": -np.maximum(2 * cosines[:, ~liked].max(axis=1, initial=0) - 1, 0)}
    if liked.any():
        found |= {
            "meaning": cosines[:, liked].mean(axis=1),
            "name": _name_cosines(known.name_keys, candidates.name_keys)[:, liked].max(axis=1),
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
        "reviews": np.log1p(np.nan_to_num(candidates.reviews)),
        "quality": candidates.ratings - USUAL_RATING,
        "paired": np.log1p([history.paired.get(place_id, 0) for place_id in candidates.ids]),
        "like_minded": np.log1p([history.like_minded.get(place_id, 0) for place_id in candidates.ids]),
    }
    if history.places.ids:
        found |= _crowd(history, candidates) | _likeness(history, candidates)
    return np.column_stack([found.get(name, np.zeros(len(candidates.ids))) for name in WEIGHTS])
