from dataclasses import replace

import numpy as np
import pytest
from roamkin.common.factors import Factors
from roamkin.common.problems import Problem
from roamkin.profiler.corrections.calibration import Calibration, fit
from roamkin.profiler.corrections.election import SITE_VOTES, challenge, votes_of

from .travellers import BIAS, NONE, Crowd, predictions, removed

MIXED = Crowd(attention=0.7, tolerance=0.07, trolls=0.1)


def gap(first, second):
    scores = predictions(np.random.default_rng(0), 500)
    return np.abs(first.apply(scores) - second.apply(scores)).mean(axis=0).max()


@pytest.mark.parametrize("crowd", [Crowd(attention=3 / 7), MIXED, replace(MIXED, trick="nudge")])
def test_four_fifths_of_a_known_bias_go(crowd):
    calibration, contest = challenge(crowd.corrections(1), NONE)
    assert contest.is_won()
    assert removed(calibration) >= 0.8


def test_corrections_made_under_a_calibration_do_not_compound_it():
    calibration, _ = challenge(MIXED.corrections(2, serving=BIAS), BIAS)
    assert removed(calibration) >= 0.8


def test_a_refit_on_the_same_corrections_is_no_gain():
    corrections = Crowd(size=100).corrections(3)
    calibration, _ = challenge(corrections, NONE)
    assert not challenge(corrections, calibration)[1].is_won()


@pytest.mark.parametrize("push", [-1, -0.1, 0.2, 1])
def test_one_user_among_the_fewest_allowed_hardly_moves_the_fit(push):
    *honest, troll = Crowd(size=50).corrections(4)
    troll.adjusted = Factors.of(np.clip(BIAS.apply(np.array(troll.shown.scores())) + push, 0, 1))
    assert gap(fit(votes_of(honest)).calibration, fit(votes_of([*honest, troll])).calibration) < 0.01


def test_a_few_cannot_move_a_factor_that_everyone_else_leaves_alone():
    corrections = Crowd(size=400, noise=0, trolls=0.06, trick="nudge").corrections(5, bias=NONE)
    assert gap(challenge(corrections, NONE)[0], NONE) < 0.01


def test_a_site_cannot_outvote_the_others_or_gain_at_their_cost():
    lowered = Calibration(np.full(7, -0.2), np.ones(7))
    flood = Crowd(size=1200, site="flood").corrections(6, bias=lowered)
    assert votes_of(flood).weights.sum() == pytest.approx(SITE_VOTES)
    _, contest = challenge(flood + Crowd(size=100, site="small").corrections(7, bias=NONE), NONE)
    assert (contest.is_won(), contest.metric) == (False, "log loss for small")


@pytest.mark.parametrize("size", [0, 49])
def test_too_few_users_are_refused(size):
    with pytest.raises(Problem, match=f"from 50 users.* has {size} "):
        challenge(Crowd(size=size).corrections(8), NONE)
