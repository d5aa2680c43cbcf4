"""Why a place is recommended. Each sentence states something that is so, and that raised its score."""

from typing import Any

import numpy as np

from ...common.factors import FACTORS, TITLES
from .ranking import Ranking
from .signals import WEIGHTS
from .taste import CLOSE_MEANING

MOST_REASONS = 3


def _people(count: float) -> str:
    return "One traveller" if count == 1 else f"{count:,.0f} travellers"


def _from_history(ranking: Ranking, picks: dict[int, dict[str, Any]]) -> list[dict[str, str]]:
    """For each place, by the signal that it speaks for."""
    history, known, candidates, chosen = (
        ranking.history,
        ranking.history.places,
        ranking.candidates,
        list(picks),
    )
    if not len(known.slots):
        return [{} for _ in picks]
    slots, names = candidates.slots[chosen], history.names
    facts = zip(
        picks.values(),
        history.trips.to(slots).dense().T @ history.trips.to(known.slots).dense(),
        history.paired.of(slots),
        history.like_minded.of(slots),
        (candidates.cities[chosen, None] == known.cities).any(axis=1),
        candidates.meanings[chosen] @ known.meanings.T * history.liked,
        strict=True,
    )
    found = []
    for place, together, people, alike, same_city, cosines in facts:
        reasons = {}
        if most := together.max():
            reasons["co_visits"] = f"{_people(most)} who rated {names[together.argmax()]} also rated this"
        if people:
            reasons["paired"] = f"{_people(people)} paired it with a place that you know"
        if alike:
            reasons["like_minded"] = "Chosen by people who pair places the way you do"
        if place["city"] and same_city:
            reasons["same_city"] = f"In {place['city']}, like other places of yours"
        if not ranking.taste.cues and cosines.max() >= CLOSE_MEANING:
            reasons["meaning"] = f"Like {names[cosines.argmax()]}"
        found.append(reasons)
    return found


def explain(ranking: Ranking, picks: dict[int, dict[str, Any]]) -> list[list[str]]:
    """The reasons for each place, given by its position among the candidates and with its fields."""
    if not picks:
        return []
    taste, candidates = ranking.taste, ranking.candidates
    lifts = (ranking.signals[list(picks)] - ranking.signals.mean(axis=0)) * ranking.weights
    explained = []
    for (at, place), personal, lift in zip(
        picks.items(), _from_history(ranking, picks), lifts.tolist(), strict=True
    ):
        gains = dict(zip(WEIGHTS, lift, strict=True))
        reasons = taste.reasons(candidates.factors[at], ranking.shown[at], candidates.meanings[at])
        reasons += [
            personal[name] for name in sorted(personal, key=lambda name: -gains[name]) if gains[name] > 0
        ]
        if candidates.raters[at] >= 5 and gains["popularity"] > 0:
            reasons.append(f"{_people(candidates.raters[at])} here have rated it")
        elif (place["rating"] or 0) >= 4.5:
            reasons.append(f"Rated {place['rating']:g} out of 5")
        reasons = reasons[:MOST_REASONS] or [
            f"It leans to {TITLES[FACTORS[int(np.argmax(candidates.factors[at]))]]}"
        ]
        if not ranking.personal:
            reasons.insert(0, "Not personal: nothing is known of you yet")
        explained.append(reasons)
    return explained
