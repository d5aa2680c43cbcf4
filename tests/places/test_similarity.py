import numpy as np
import pytest
from roamkin.places.cognition.similarity import EQUAL, learn_alpha, shares, similarity
from roamkin.places.evaluation.baselines import UserTable, ranking_quality


def test_similarity_is_the_alpha_weighted_mean():
    features = np.array([1, 0.5, 0, 0.2, 0.3])
    assert similarity(features, np.array([2, 1, 1, 0, 0])) == pytest.approx(2.5 / 4)


def test_a_missing_feature_drops_out_with_its_weight():
    features = np.array([np.nan, np.nan, np.nan, 0.8, 0.4])
    assert shares(features, EQUAL) == pytest.approx([0, 0, 0, 0.4, 0.2])


@pytest.mark.parametrize("heeded", range(5))
def test_alpha_finds_the_feature_that_a_user_goes_by(heeded):
    options = np.random.default_rng(heeded).random((20, 10, 5))
    alpha = learn_alpha([choice[np.argsort(-choice[:, heeded])] for choice in options])
    assert alpha.mean() == pytest.approx(1)
    assert alpha[heeded] > 3


def test_a_choice_with_no_alternative_teaches_nothing():
    assert learn_alpha([np.array([[1, 0.2, np.nan, 0.5, 0]])]) == pytest.approx(EQUAL)


def test_the_pearson_baseline_matches_a_case_worked_by_hand():
    rows = {"asker": [1, 2, 3], "twin": [2, 3, 4, 5], "opposite": [3, 2, 1, 1]}
    table = UserTable(
        (user, f"p{at}", rating) for user, ratings in rows.items() for at, rating in enumerate(ratings)
    )
    assert table.neighbors("asker", 5) == pytest.approx({"twin": 1})
    assert table.predict("asker", "p3", 5) == pytest.approx(2 + (5 - 3.5))
    assert table.recommend("asker", 10) == ["p3"]


def test_ranking_measures_match_a_case_worked_by_hand():
    measured = ranking_quality([["a", "b", "c"], ["a", "b", "d"]], ["c", "z"], catalogue=8)
    assert measured == pytest.approx({"ndcg": 0.25, "recall": 0.5, "coverage": 0.5})
