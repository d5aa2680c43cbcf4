"""What Roamkin is measured against, and the measures."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...common.arrays import Vector


def _numbered(ids: Sequence[str]) -> tuple[NDArray[np.str_], list[int]]:
    """As `np.unique`, which would sort every repeat too."""
    numbers = {one: at for at, one in enumerate(sorted(set(ids)))}
    return np.array(list(numbers)), [numbers[one] for one in ids]


class UserTable:
    """Users by places, for user-based Pearson filtering and for popularity."""

    def __init__(self, cells: Iterable[tuple[str, str, float]]) -> None:
        users, places, values = zip(*cells, strict=True)
        (self.users, rows), (self.places, columns) = _numbered(users), _numbered(places)
        self._row = {user: at for at, user in enumerate(self.users)}
        self._values = csr_array((np.array(values, float), (rows, columns)))
        self._known = self._values.sign()
        self._squares = self._values**2
        self._means = self._values.sum(axis=1) / self._known.sum(axis=1)
        self.mean = float(np.mean(values))

    def _pearson(self, row: int, over_all_places: bool) -> Vector:
        mine, known = self._values[[row]].toarray()[0], self._known[[row]].toarray()[0]
        if over_all_places:
            count, x, xx = len(self.places), mine.sum(), mine @ mine
            y, yy = self._values.sum(axis=1), self._squares.sum(axis=1)
        else:
            count, x, xx = np.maximum(self._known @ known, 1), self._known @ mine, self._known @ mine**2
            y, yy = self._values @ known, self._squares @ known
        spread = np.sqrt(np.maximum((xx - x**2 / count) * (yy - y**2 / count), 0))
        correlations: Vector = (self._values @ mine - x * y / count) / np.where(spread > 1e-9, spread, np.inf)
        correlations[row] = 0
        return correlations

    def neighbors(self, user: str, count: int, over_all_places: bool = False) -> dict[str, float]:
        """Those who correlate best and above zero: over the places both rated, or counting the rest as 0."""
        if user not in self._row:
            return {}
        alike = self._pearson(self._row[user], over_all_places)
        return {str(self.users[at]): float(alike[at]) for at in _top(alike, count) if alike[at] > 0}

    def predict(self, user: str, place: str, count: int) -> float:
        if user not in self._row:
            return self.mean
        row, column = self._row[user], np.flatnonzero(self.places == place)
        ratings = self._values[:, column].sum(axis=1)
        alike = np.maximum(self._pearson(row, False), 0) * (ratings > 0)
        nearest = _top(alike, count)
        return float(
            self._means[row]
            + alike[nearest] @ (ratings - self._means)[nearest] / max(alike[nearest].sum(), 1e-9)
        )

    def recommend(self, user: str, count: int, neighbors: int = 0) -> list[str]:
        """By the neighbours' ratings, with popularity to break ties; with no neighbours, by popularity."""
        scores = self._known.sum(axis=0) * 1e-9
        if alike := neighbors and self.neighbors(user, neighbors):
            scores += np.array(list(alike.values())) @ self._values[[self._row[other] for other in alike]]
        if user in self._row:
            scores[self._known[[self._row[user]]].indices] = -1
        return [str(self.places[at]) for at in _top(scores, count) if scores[at] >= 0]


def _top(scores: Vector, count: int) -> list[int]:
    return list(np.argsort(-scores, kind="stable")[:count])


def errors(predicted: Sequence[float], true: Sequence[float]) -> dict[str, float]:
    misses = np.subtract(predicted, true)
    return {"mae": float(np.abs(misses).mean()), "rmse": float(np.sqrt((misses**2).mean()))}


def ranking_quality(
    lists: Sequence[Sequence[str]], wanted: Sequence[str], catalogue: int
) -> dict[str, float]:
    """Each list should hold its one wanted place, as high as can be."""
    gains = [
        1 / np.log2(shown.index(place) + 2) if place in shown else 0
        for shown, place in zip(lists, wanted, strict=True)
    ]
    covered = len({*shown for shown in lists})
    return {
        "ndcg": float(np.mean(gains)),
        "recall": float(np.mean(np.sign(gains))),
        "coverage": covered / catalogue,
    }
