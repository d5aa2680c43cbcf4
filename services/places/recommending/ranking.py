"""Scores the candidates for one traveller, and puts them in order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sqlalchemy.orm import Session

from ...common.arrays import Matrix, Vector
from ...common.callers import Caller
from ..encoding import encode_texts
from ..mirror.live import mirrored
from ..mirror.slots import Mask
from ..profiles import find_profile
from .blend import blend_weights
from .candidates import candidates
from .facts import Facts, History
from .fit import concepts_shown, taste_fit
from .history import known_places, new_to, read_history
from .signals import WEIGHTS, signals
from .taste import Taste
from .variety import varied_order
from .wishes import Wish, taste_of

TASTE_LOG_ODDS = 30
"""What a perfect fit to a stated taste is worth beside the history: what they ask for now comes first."""


@dataclass(frozen=True)
class Ranking:
    taste: Taste
    history: History
    candidates: Facts
    signals: Matrix
    weights: Vector
    scores: Vector
    lesser_twins: Mask
    shown: Matrix
    """Each candidate's cosine with each of the taste's concepts."""
    ids: list[str]
    city_keys: list[str]
    countries: list[str]
    """What the mirror's slots and codes stand for."""

    @property
    def personal(self) -> bool:
        return self.taste.personal or bool(self.history.names)

    def shown_scores(self) -> Vector:
        """From 0 to 1. A half stands for one chance in a hundred of being their next place."""
        if self.taste.personal or not len(self.scores):
            return self.scores.clip(0, 1)
        below_best = self.scores - self.scores.max()
        return np.asarray(expit(below_best - np.log(np.exp(below_best).sum() / 100)))

    def order(self, count: int) -> list[int]:
        scores, found = np.where(self.lesser_twins, -np.inf, self.scores), self.candidates
        themes = np.column_stack([np.zeros(len(scores)), self.shown]).argmax(axis=1)
        return varied_order(scores, found.meanings, found.cities, found.name_hashes, themes, count)

    def place_id(self, at: int) -> str:
        return self.ids[int(self.candidates.slots[at])]

    def city(self, at: int) -> str | None:
        """A candidate's, with its country after a bar."""
        city, country = divmod(int(self.candidates.cities[at]), 2**16)
        return f"{self.city_keys[city]}|{self.countries[country]}" if city else None


def _scores(taste: Taste, history: History, fit: Callable[[], Vector], odds: Vector) -> Vector:
    """The fit to their taste, nudged by their history; with no taste, log odds."""
    if taste.personal:
        return np.asarray(fit() + (odds - odds.max(initial=-np.inf)) / TASTE_LOG_ODDS)
    return odds if history.names else odds + fit()


def rank(db: Session, caller: Caller, wish: Wish) -> Ranking:
    user_id = wish.user_id(caller)
    words = encode_texts([wish.text], "interactive")[0] if wish.text else None
    weights = blend_weights(db)
    with mirrored(db) as mirror:
        places = mirror.places
        profile = find_profile(db, user_id) if user_id and mirror.users.is_profiled(user_id) else None
        liked = [places.find(caller, place_id) for place_id in wish.liked]
        taste = taste_of(wish, profile, words, places, liked)
        known = dict.fromkeys(liked, True)
        known |= {slot: likes for slot, likes in known_places(mirror, user_id).items() if slot not in known}
        history, model = read_history(mirror, caller, user_id, known, taste.meaning_model)
        allowed = new_to(mirror, user_id, known, wish.allowed(mirror, caller))
        slots = candidates(places, taste, history, model, allowed)
        if not model and len(slots):
            model = places.meaning_model[slots[0]]
        facts = Facts.of(places, slots, model)
        found = signals(history, facts) if len(slots) else np.zeros((0, len(WEIGHTS)))
        scores = _scores(taste, history, lambda: taste_fit(taste, places, slots), found @ weights).round(6)
        return Ranking(
            taste=taste,
            history=history,
            candidates=facts,
            signals=found,
            weights=weights,
            scores=scores,
            lesser_twins=mirror.twins.lesser(slots, scores),
            shown=concepts_shown(taste, places, slots),
            ids=places.ids,
            city_keys=places.labels["city_key"].texts,
            countries=places.labels["country"].texts,
        )
