"""Why a place is recommended. Each sentence states something that is so, and that raised its score."""

import numpy as np

from ...common.arrays import Vector
from ...common.factors import FACTORS, TITLES
from ..tables import PlaceRow
from .ranking import Ranking
from .signals import WEIGHTS, co_visitors
from .taste import CLOSE_MEANING

MOST_REASONS = 3


def _people(count: float) -> str:
    return "One traveller" if count == 1 else f"{count:,.0f} travellers"


def _from_history(ranking: Ranking, at: int, place: PlaceRow, together: Vector) -> dict[str, str]:
    history, known = ranking.history, ranking.history.places
    reasons = {}
    if together.any():
        reasons["co_visits"] = (
            f"{_people(together.max())} who rated {known.names[together.argmax()]} also rated this"
        )
    if people := history.paired.get(place.id):
        reasons["paired"] = f"{_people(people)} paired it with a place that you know"
    if place.id in history.like_minded:
        reasons["like_minded"] = "Chosen by people who pair places the way you do"
    if place.city and ranking.candidates.cities[at] in known.cities:
        reasons["same_city"] = f"In {place.city}, like other places of yours"
    cosines = known.meanings @ ranking.candidates.meanings[at] * history.liked
    if cosines.max() >= CLOSE_MEANING and not ranking.taste.cues:
        reasons["meaning"] = f"Like {known.names[cosines.argmax()]}"
    return reasons


def explain(ranking: Ranking, picks: dict[int, PlaceRow]) -> list[list[str]]:
    """The reasons for each place, given by its position among the candidates."""
    taste, history, candidates = ranking.taste, ranking.history, ranking.candidates
    together = co_visitors(history, [place.id for place in picks.values()])
    lift = (ranking.signals - ranking.signals.mean(axis=0)) * ranking.weights
    explained = []
    for turn, (at, place) in enumerate(picks.items()):
        personal = _from_history(ranking, at, place, together[turn]) if history.places.ids else {}
        gains = dict(zip(WEIGHTS, lift[at], strict=True))
        reasons = taste.reasons(candidates.factors[at], place.concepts, candidates.meanings[at])
        reasons += [
            personal[name] for name in sorted(personal, key=lambda name: -gains[name]) if gains[name] > 0
        ]
        if candidates.raters[at] >= 5 and gains["popularity"] > 0:
            reasons.append(f"{_people(candidates.raters[at])} here have rated it")
        elif place.rating and place.rating >= 4.5:
            reasons.append(f"Rated {place.rating:g} out of 5")
        reasons = reasons[:MOST_REASONS] or [
            f"It leans to {TITLES[FACTORS[int(np.argmax(candidates.factors[at]))]]}"
        ]
        if not taste.personal and not history.places.ids:
            reasons.insert(0, "Not personal: nothing is known of you yet")
        explained.append(reasons)
    return explained
