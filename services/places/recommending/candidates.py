"""Narrowing the catalogue to the places that are worth scoring in full."""

import numpy as np

from ...common.arrays import Vector, unit
from ...common.paging import DEPTH
from ..mirror.places import PlaceColumns
from ..mirror.slots import Mask, Slots, Which, among
from .facts import History
from .fit import best_fitting
from .taste import Taste

FIRST_LEAD = DEPTH + 100
"""More than a list's depth, since twins from other sources drop out later."""
PER_LEAD = 400
"""How many candidates each lead from a history brings."""


def _most_famous(places: PlaceColumns, allowed: Mask, count: int) -> Slots:
    return places.best(allowed, places.fame.__getitem__, count)


def _like_their_gist(places: PlaceColumns, history: History, model: int, allowed: Mask) -> Slots:
    gist = unit(history.places.meanings[history.liked].sum(axis=0, keepdims=True))

    def closeness(which: Which) -> Vector:
        cosines: Vector = np.fmax(places.cosines(which, gist, model, rough=True)[0], -1)
        return cosines

    return places.best(allowed, closeness, PER_LEAD)


def candidates(places: PlaceColumns, taste: Taste, history: History, model: int, allowed: Mask) -> Slots:
    """The best places by taste, or by popularity, and those that the history points to."""
    if np.count_nonzero(allowed) <= FIRST_LEAD:
        return places.in_order(np.flatnonzero(allowed))
    leads = [
        best_fitting(taste, places, allowed, FIRST_LEAD)
        if taste.personal
        else _most_famous(places, allowed, FIRST_LEAD)
    ]
    if len(known := history.places.slots):
        visits = np.unique(history.trips.places, return_counts=True)
        for (voted, counts), count in (
            (visits, 2 * PER_LEAD),
            (history.paired, PER_LEAD),
            (history.like_minded, PER_LEAD),
        ):
            leads.append(places.top(voted[allowed[voted]], counts[allowed[voted]], count))
        cities = list(set(places.city_key[known].tolist()) - {0})
        leads.append(_most_famous(places, allowed & among(places.city_key, cities), PER_LEAD))
    if history.liked.any() and not taste.cues:
        leads.append(_like_their_gist(places, history, model, allowed))
    return places.in_order(np.concatenate(leads))
