"""How well places fit a taste, and which fit best."""

from functools import partial

import numpy as np

from ...common.arrays import Matrix, Vector
from ..mirror.places import PlaceColumns
from ..mirror.slots import Mask, Slots, Which, pick
from .taste import FULL_STRENGTH, Taste

WORDS_WEIGHT = 0.6
CONCEPTS_WEIGHT = 0.25
SURE_CONCEPT = 0.5
NAME_ONLY = 0.85
"""What a score is worth when a bare name is all that it rests on."""
BY_GIST = 16_000
"""How many places, found by the gist of several cues, are then compared with each cue."""


def concepts_shown(taste: Taste, places: PlaceColumns, slots: Slots) -> Matrix:
    """Each place's cosine with each of the taste's concepts; 0 where it is faint."""
    shown = np.zeros((len(slots), len(taste.concepts)))
    for column, (rows, cosines) in enumerate(places.showing(taste.concepts, slots)):
        shown[rows, column] = cosines
    return shown.round(6)


def _concept_fit(taste: Taste, places: PlaceColumns, which: Which) -> Vector:
    """From 0 to 1, by the concept that a place shows best. Later ones count a little less."""
    fit = np.zeros(len(places.present[which]), np.float32)
    for rank, (rows, cosines) in enumerate(places.showing(taste.concepts, which)):
        fit[rows] = np.maximum(fit[rows], np.minimum(0.95**rank / SURE_CONCEPT * cosines, 1))
    return fit


def _words_fit(taste: Taste, places: PlaceColumns, which: Which, rough: bool, gist_alone: bool) -> Vector:
    """The closest cue keeps each of several interests alive; the gist outvotes one stray cue."""
    cues = [] if gist_alone or len(taste.cues) == 1 else [cue.meaning for cue in taste.cues]
    cosines = places.cosines(which, np.array([taste.gist(), *cues]), taste.meaning_model, rough)
    fit: Vector = (cosines[0] + cosines[1:].max(axis=0)) / 2 if cues else cosines[0]
    return fit


def taste_fit(
    taste: Taste, places: PlaceColumns, which: Which, rough: bool = False, gist_alone: bool = False
) -> Vector:
    """The cosine of the factors, marked down for a bland place, blended with concepts and meaning."""
    score: Vector = pick(places.factors, which) @ taste.direction().astype(np.float32)
    score /= np.maximum(places.strength[which], FULL_STRENGTH)
    if taste.concepts:
        score += CONCEPTS_WEIGHT * (_concept_fit(taste, places, which) - score)
    if taste.cues:
        gain = WORDS_WEIGHT * (_words_fit(taste, places, which, rough, gist_alone) - score)
        gain[np.isnan(gain)] = 0  # Another model has read these.
        score += gain
    score *= NAME_ONLY + np.float32(1 - NAME_ONLY) * places.described[which]
    return score


def best_fitting(taste: Taste, places: PlaceColumns, allowed: Mask, count: int) -> Slots:
    roughly = partial(taste_fit, taste, places, rough=True)
    if len(taste.cues) > 1:
        allowed = places.mask(places.best(allowed, partial(roughly, gist_alone=True), BY_GIST))
    return places.best(allowed, roughly, count)
