"""Laws that the maths must keep, whatever the numbers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from roamkin.nlp.sentiment import metrics
from roamkin.places.cognition.similarity import EQUAL, learn_alpha, shares, similarity
from roamkin.places.evaluation.baselines import errors, ranking_quality
from roamkin.profiler.aggregation import aggregate, picture_weights
from roamkin.profiler.corrections import calibration
from roamkin.profiler.distances import Distances
from sklearn.metrics import ndcg_score

SCORE = st.integers(0, 1000).map(lambda thousandths: thousandths / 1000)
AGGREGATION = st.sampled_from(["avg", "rwa"])
ALPHA = arrays(float, 5, elements=st.floats(0.01, 100))
SEED = st.integers(0, 2**32 - 1)
few = settings(max_examples=settings().max_examples // 5)


def rows(width, least=1, most=7, cell=SCORE):
    return arrays(
        float, st.tuples(st.integers(least, most), st.just(width)), elements=cell, fill=st.nothing()
    )


def features(least=1):
    return rows(5, least, cell=SCORE | st.just(np.nan))


@given(rows(7), AGGREGATION)
def test_a_profile_lies_between_its_pictures(pictures, aggregation):
    profile = aggregate(pictures, aggregation)
    assert np.all((pictures.min(0) - 1e-9 <= profile) & (profile <= pictures.max(0) + 1e-9))


@given(rows(7))
def test_the_average_ignores_order_and_opposite_rankings_cancel_out(pictures):
    assert aggregate(pictures[::-1], "avg") == pytest.approx(pictures.mean(0))
    both = aggregate(pictures, "rwa") + aggregate(pictures[::-1], "rwa")
    assert both / 2 == pytest.approx(pictures.mean(0))


@given(st.lists(st.booleans(), min_size=1, max_size=64).filter(any), AGGREGATION)
def test_only_counted_pictures_weigh_and_none_more_than_an_earlier_one(counted, aggregation):
    weights = picture_weights(counted, aggregation)
    assert weights.sum() == pytest.approx(1)
    assert (weights > 0).tolist() == counted
    assert np.all(np.diff(weights[counted]) <= 0)


@given(rows(7, 3, 3))
def test_distances_are_symmetric_and_within_their_stated_ranges(profiles):
    there, back = Distances.among(profiles[:2]), Distances.among(profiles[1::-1])
    assert there == back
    assert (0 <= there.kendall <= 21, 0 <= there.footrule <= 24, there.euclidean <= 2.65) == (True,) * 3
    assert there.footrule <= sum(Distances.among(profiles[[end, 2]]).footrule for end in (0, 1))
    assert not any(dict(Distances.among(profiles[[0, 0]])).values())


@given(features(), ALPHA)
def test_similarity_is_the_weighted_mean_of_the_known_features(places, alpha):
    for row, score in zip(places, similarity(places, alpha), strict=True):
        known = ~np.isnan(row)
        assert score == pytest.approx(np.average(row[known], weights=alpha[known]) if known.any() else 0)
    assert not shares(places, alpha)[np.isnan(places)].any()


@given(features(), ALPHA, st.floats(0.01, 100))
def test_only_the_proportions_of_alpha_matter(places, alpha, scale):
    assert similarity(places, scale * alpha) == pytest.approx(similarity(places, alpha))


@given(st.lists(features(), min_size=1, max_size=4))
def test_any_choices_give_a_positive_alpha_of_mean_one_in_any_order(choices):
    alpha = learn_alpha(choices)
    assert np.all(alpha > 0)
    assert alpha.mean() == pytest.approx(1)
    assert learn_alpha(choices[::-1]) == pytest.approx(alpha, abs=0.01)


@given(rows(5, 1, 1), st.integers(1, 6))
def test_a_choice_among_equals_teaches_nothing(place, shown):
    assert learn_alpha([place.repeat(shown, axis=0)]) == pytest.approx(EQUAL)


@given(st.integers(0, 4), st.floats(0.1, 0.5), st.integers(1, 10))
def test_the_one_feature_in_which_the_chosen_place_wins_weighs_most(heeded, lead, times):
    choice = np.full((4, 5), 0.5)
    choice[0, heeded] += lead
    assert learn_alpha([choice] * times).argmax() == heeded


@given(
    rows(7, 2),
    arrays(float, 7, elements=st.floats(-0.3, 0.3)),
    arrays(float, 7, elements=st.floats(0.5, 1.5)),
)
def test_a_calibration_keeps_scores_in_range_and_in_order_and_survives_storage(scores, offsets, slopes):
    stored = calibration.Calibration.of(calibration.Calibration(offsets, slopes).details())
    calibrated = stored.apply(np.sort(scores, axis=0))
    assert np.all((calibrated >= 0) & (calibrated <= 1))
    assert np.all(np.diff(calibrated, axis=0) >= 0)
    assert stored.apply(np.full((1, 7), 0.5))[0] == pytest.approx(0.5 + offsets)
    assert calibration.Calibration.neutral().apply(scores) == pytest.approx(scores)


@few
@given(SEED, st.integers(1, 40), st.floats(-1, 1), st.floats(0, 1))
def test_no_crowd_moves_a_calibration_past_its_bounds_or_a_factor_that_few_touched(
    seed, users, push, restless
):
    random = np.random.default_rng(seed)
    shown = random.random((users, 7))
    adjusted = np.clip(shown + push * (random.random(shown.shape) < restless), 0, 1)
    votes = calibration.Votes(shown, shown, adjusted, np.ones(users))
    fitted = calibration.fit(votes).calibration
    assert np.all(np.abs(fitted.offsets) <= 0.3 + 1e-6)
    assert np.all(np.abs(fitted.slopes - 1) <= 0.5 + 1e-6)
    assert not fitted.offsets[votes.moved().sum(axis=0) < calibration.MIN_MOVERS].any()


@few
@given(SEED, st.integers(1, 60), st.floats(0.01, 50))
def test_calibrated_sentiment_is_a_distribution_with_measures_between_zero_and_one(seed, texts, scale):
    random = np.random.default_rng(seed)
    classes, logits = random.integers(0, 3, texts), scale * random.normal(size=(texts, 3))
    probabilities = metrics.Calibration.fit(classes, logits)(logits)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    for measure, perfect in ((metrics.accuracy, 1), (metrics.macro_f1, 1), (metrics.calibration_error, 0)):
        assert 0 <= measure(classes, probabilities) <= 1
        assert measure(classes, np.eye(3)[classes]) == perfect


@given(rows(2, most=20))
def test_the_mean_error_lies_below_the_root_mean_square(pairs):
    measured = errors(*pairs.T)
    assert measured["mae"] - 1e-9 <= measured["rmse"] <= np.ptp(pairs, axis=1).max() + 1e-9


@given(st.lists(st.permutations("abcdef"), min_size=1, max_size=5), st.integers(1, 6))
def test_ndcg_agrees_with_scikit_learn(orders, depth):
    measured = ranking_quality([order[:depth] for order in orders], ["a"] * len(orders), catalogue=6)
    relevance = [[place == "a" for place in order] for order in orders]
    assert measured["ndcg"] == pytest.approx(ndcg_score(relevance, [range(6, 0, -1)] * len(orders), k=depth))
    assert measured["ndcg"] <= measured["recall"]
