"""Scores the candidates for one traveller, and puts them in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logsumexp
from sqlalchemy import ColumnElement, and_
from sqlalchemy.orm import Session

from ...common.arrays import Matrix, Vector
from ...common.callers import Caller
from ..catalogue import visible_to
from ..cognition.neighbors import nearest_users, places_paired_by
from ..tables import PlaceRow
from ..twins import none_of
from .blend import blend_weights
from .candidates import facts, leads, meaning_width, place_rows
from .history import fellow_trips, known_places, paired_with
from .signals import Facts, History, signals
from .taste import Taste
from .variety import varied_order

TASTE_LOG_ODDS = 30
"""What a perfect fit to a stated taste is worth beside the history: what they ask for now comes first."""
HISTORY_READ = 100
NEIGHBORS = 20


@dataclass(frozen=True)
class Ranking:
    taste: Taste
    history: History
    rows: Sequence[Any]
    candidates: Facts
    signals: Matrix
    weights: Vector

    def scores(self) -> Vector:
        """The fit to their taste, nudged by their history; with no taste, log odds."""
        odds, fit = self.signals @ self.weights, np.array([row.fit for row in self.rows])
        if self.taste.personal:
            return np.asarray(fit + (odds - odds.max()) / TASTE_LOG_ODDS)
        return np.asarray(odds + (0 if self.history.places.ids else fit))

    def shown_scores(self) -> Vector:
        """From 0 to 1. A half stands for one chance in a hundred of being their next place."""
        scores = self.scores()
        return np.asarray(
            scores.clip(0, 1) if self.taste.personal else expit(scores - logsumexp(scores) + np.log(100))
        )

    def order(self, count: int) -> list[int]:
        scores = self.scores()
        scores[self._lesser_twins(scores)] = -np.inf
        themes = [self.taste.theme(row.concepts or {}) for row in self.rows]
        found = self.candidates
        return varied_order(
            scores,
            found.meanings,
            found.cities,
            found.name_keys,
            themes,
            min(count, int(np.isfinite(scores).sum())),
        )

    def _lesser_twins(self, scores: Vector) -> list[int]:
        """Of one place in several sources, the listing with the best score stays: it has the ratings."""
        best: dict[tuple[str, ...], Any] = {}
        lesser = []
        for at in sorted(
            (at for at, row in enumerate(self.rows) if row.has_twin), key=lambda at: -scores[at]
        ):
            row = self.rows[at]
            kept = best.setdefault((row.name_key, row.type, row.city_key), row)
            if kept.source != row.source and len({kept.country, row.country} - {None}) < 2:
                lesser.append(at)
        return lesser


def rank(
    db: Session,
    caller: Caller,
    taste: Taste,
    user_id: str | None,
    conditions: Sequence[ColumnElement[bool]],
    liked: Sequence[str] = (),
) -> Ranking | None:
    """None when no place meets the conditions."""
    known = dict.fromkeys(liked, True)
    known |= (
        {key: value for key, value in known_places(db, user_id).items() if key not in known}
        if user_id
        else {}
    )
    visible = PlaceRow.id.in_(list(known)[:HISTORY_READ])
    been = place_rows(db, and_(visible, *visible_to(caller))) if known else []
    model = taste.meaning_model or (been[0].meaning_model if been else "")
    width = len(taste.cues[0].meaning) if taste.cues else meaning_width(been[0]) if been else 0
    history = _history(db, caller, user_id, facts(been, model, width), known)
    rows = place_rows(db, leads(taste, history, model, [*conditions, none_of(list(known))]), taste)
    if not rows:
        return None
    candidates = facts(rows, model or rows[0].meaning_model, width or meaning_width(rows[0]))
    weights = blend_weights(db)
    return Ranking(taste, history, rows, candidates, signals(history, candidates), weights)


def _history(
    db: Session, caller: Caller, user_id: str | None, places: Facts, known: Mapping[str, bool]
) -> History:
    liked = np.array([known[place_id] for place_id in places.ids], bool)
    if not places.ids:
        return History(places, liked)
    neighbors = nearest_users(db, caller, user_id, NEIGHBORS) if user_id else {}
    return History(
        places,
        liked,
        trips=fellow_trips(db, caller, user_id, places.ids),
        paired=paired_with(db, caller, [place_id for place_id in places.ids if known[place_id]]),
        like_minded=places_paired_by(db, {user: alike for user, alike in neighbors.items() if alike > 0}),
    )
