"""Refitting the blend's weights on the operator's own ratings."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sqlalchemy.orm import Session

from ...common.arrays import Matrix, Vector
from ...common.problems import Invalid
from ...common.versions import Contest
from ..recommending.blend import blend_weights
from ..recommending.ranking import rank
from ..recommending.signals import NEVER_REFITTED, WEIGHTS
from ..recommending.wishes import Wish
from .holdout import FEWEST_RATINGS, Trial, hold_out_ratings
from .rehearsal import OPERATOR

FEWEST_USERS = 100
MOST_USERS = 3000
PULL = 2.0
"""How firmly weights are held to the shipped ones, which decide whatever the data is silent on."""


def fit_weights(choices: Sequence[Matrix], start: Vector) -> Vector:
    """A conditional logit: in each matrix of signals, the first row was chosen over the others."""

    def loss_and_gradient(weights: Vector) -> tuple[float, Vector]:
        loss, gradient = PULL * np.sum((weights - start) ** 2), 2 * PULL * (weights - start)
        for signals in choices:
            log_chances = log_softmax(signals @ weights)
            loss -= float(log_chances[0])
            gradient += np.exp(log_chances) @ signals - signals[0]
        return loss, gradient

    # No weight turns negative, or the reason given for a place could be one that counted against it.
    bounds = [
        (value, value) if name in NEVER_REFITTED else (0, None)
        for name, value in zip(WEIGHTS, start, strict=True)
    ]
    best: Vector = minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 200}
    ).x
    return best


def _ndcg(choices: Sequence[Matrix], weights: Vector) -> float:
    ranks = np.array([(signals[1:] @ weights >= signals[0] @ weights).sum() for signals in choices])
    return float(np.where(ranks < 10, 1 / np.log2(ranks + 2), 0).mean())


def refit_blend(
    db: Session, trial: Trial, advance: Callable[[float], None]
) -> tuple[dict[str, Any], Contest]:
    """Fit on two thirds of the sampled users, and compare with the current weights on the rest."""
    held = hold_out_ratings(db, trial.model_copy(update={"users": min(trial.users, MOST_USERS)}))
    choices = []
    for done, one in enumerate(held, 1):
        ranking = rank(db, OPERATOR, Wish(user=one.user, source=trial.source))
        if one.place in (ids := [ranking.ids[slot] for slot in ranking.candidates.slots.tolist()]):
            chosen = ids.index(one.place)
            choices.append(np.roll(ranking.signals, -chosen, axis=0).astype(np.float32))
        advance(done / len(held))
    if len(choices) < FEWEST_USERS:
        raise Invalid(
            f"Refitting needs {FEWEST_USERS} users with {FEWEST_RATINGS}+ ratings, not {len(choices)}."
        )
    cut = len(choices) // 3
    weights = fit_weights(choices[cut:], np.array(list(WEIGHTS.values())))
    before, after = _ndcg(choices[:cut], blend_weights(db)), _ndcg(choices[:cut], weights)
    named = dict(zip(WEIGHTS, weights.round(3).tolist(), strict=True))
    return {"users": len(choices), "weights": named}, Contest(
        metric="NDCG@10", held_out=cut, new=after, current=before
    )
