"""Whose corrections count for how much, and whether a new calibration beats the one that serves."""

import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...common.corrections import Correction
from ...common.problems import Problem
from ...common.versions import Contest
from .calibration import Calibration, Votes, fit

MIN_USERS = 50
MIN_HELD_OUT = 10
SITE_VOTES = 300
"""All of one site's users together count for no more than this many."""


def site_of(user: str) -> str:
    source, colon, _ = user.partition(":")
    return source if colon else ""


def votes_of(corrections: Sequence[Correction]) -> Votes:
    """Moving more sliders than most people do buys no larger say, and nor does a very large site."""
    scores = np.array([[c.uncalibrated.scores(), c.shown.scores(), c.adjusted.scores()] for c in corrections])
    uncalibrated, shown, adjusted = scores.transpose(1, 0, 2)
    moves = np.maximum(Votes(uncalibrated, shown, adjusted, np.ones(len(scores))).moved().sum(axis=1), 1)
    sizes = Counter(site_of(correction.user) for correction in corrections)
    crowding = np.array([sizes[site_of(correction.user)] / SITE_VOTES for correction in corrections])
    weights = np.minimum(np.median(moves) / moves, 1) / np.maximum(crowding, 1)
    return Votes(uncalibrated, shown, adjusted, weights)


def challenge(corrections: Sequence[Correction], current: Calibration) -> tuple[Calibration, Contest]:
    """Fit on three users in four, and measure on the others.

    A user's side follows from their id, so no earlier calibration was fitted on those held out either.
    If one site's users are clearly worse off, the contest is theirs, and is lost.
    """
    held_out = np.array([zlib.crc32(c.user.encode()) % 4 == 0 for c in corrections], bool)
    if len(corrections) < MIN_USERS or min(held_out.sum(), (~held_out).sum()) < MIN_HELD_OUT:
        raise Problem(
            409,
            f"Calibration needs corrections from {MIN_USERS} users, {MIN_HELD_OUT} of them among the quarter "
            f"that is held out; this picture model has {len(corrections)} and {held_out.sum()}. "
            "Try again when more people have adjusted a profile made from pictures.",
        )
    votes = votes_of(corrections)
    fitting, test = votes[~held_out], votes[held_out]
    challenger = fit(fitting)
    new, old = challenger.surprise(test), fit(fitting, held=current).surprise(test)
    sites = np.array([site_of(correction.user) for correction in corrections])[held_out]
    metric, judges = "log loss", np.ones(len(sites), bool)
    for site in np.unique(sites):
        harm = (new - old)[sites == site]
        if len(harm) >= MIN_HELD_OUT and harm.mean() > 2 * harm.std(ddof=1) / np.sqrt(len(harm)):
            metric, judges = f"log loss for {site or 'users with no source'}", sites == site
    # Rounded, so that a refit on the same corrections does not win by the optimiser's last digits.
    scores = [round(float(np.average(loss[judges], weights=test.weights[judges])), 3) for loss in (new, old)]
    return challenger.calibration, Contest(
        metric=metric, higher_is_better=False, held_out=judges.sum(), new=scores[0], current=scores[1]
    )
