"""The two-stage search against a plain scan, on a catalogue that is too large to score whole."""

from collections import namedtuple

import numpy as np
import pytest
from roamkin.common.arrays import unit
from roamkin.common.callers import Caller
from roamkin.places.cognition.lookalikes import Likeness, rank_lookalikes
from roamkin.places.mirror.mirror import Mirror
from roamkin.places.mirror.places import PLACE_COLUMNS
from roamkin.places.mirror.slots import Columns
from roamkin.places.recommending.fit import best_fitting
from roamkin.places.recommending.taste import Cue, Taste

COUNT = 20_000
OPERATOR = Caller(role="operator")
Row = namedtuple("Row", PLACE_COLUMNS.selected_columns.keys())


def row(number, meaning, factors, **fields):
    plain = {
        "id": str(number),
        "name": "",
        "name_key": "",
        "namesake": 0,
        "type": "hotel",
        "concepts": "{}",
        "described": True,
    }
    sent = {"meaning": meaning.astype(">f2"), "factors": factors.astype(">f4")}
    vectors = {name: bytes(4) + vector.tobytes() for name, vector in sent.items()}
    return Row(
        **dict.fromkeys(Row._fields) | plain | vectors | {"number": number + 1, "meaning_model": "m"} | fields
    )


@pytest.fixture(scope="module")
def world():
    dice = np.random.default_rng(0)
    axes = dice.normal(size=(80, 384)) / np.arange(1, 81)[:, None] ** 0.4
    meanings = unit(dice.normal(size=(COUNT, 80)) @ axes)
    factors, countries = (
        dice.beta(2, 4, (COUNT, 7)),
        dice.choice(["FR", "KR", "BR"], COUNT, p=[0.6, 0.3, 0.1]),
    )
    ratings = np.where(dice.random(COUNT) < 0.8, dice.uniform(1, 5, COUNT), np.nan)
    mirror = Mirror()
    mirror.places.store(
        [row(at, meanings[at], factors[at], rating=ratings[at], country=countries[at]) for at in range(COUNT)]
    )
    return mirror, meanings, factors, ratings, countries


@pytest.mark.parametrize("country", [None, "KR"])
@pytest.mark.parametrize("alpha", [(1, 1, 1, 1, 1), (0.02, 0, 0, 4.9, 0.05), (4, 0, 0, 0.5, 0.1)])
def test_look_alikes_are_those_of_a_plain_scan(world, alpha, country):
    mirror, meanings, factors, ratings, countries = world
    hits = 0
    for slot in range(20):
        stars = np.exp(-(((ratings - ratings[slot]) / 2) ** 2))
        scores = alpha[0] * np.nan_to_num(stars) + alpha[3] * (meanings @ meanings[slot]).clip(0)
        scores += alpha[4] * np.exp(-((np.linalg.norm(factors - factors[slot], axis=1) / 0.7) ** 2))
        scores /= alpha[0] * ~np.isnan(stars) + alpha[3] + alpha[4]
        scores[countries != country if country else countries == countries[slot]] = scores[slot] = 0
        wanted = Likeness(country=country, limit=10)
        found, _, served = rank_lookalikes(mirror, OPERATOR, slot, wanted, np.array(alpha, float))
        assert served == pytest.approx(scores[found], abs=1e-3)
        hits += len(set(found[:10]) & set(np.argsort(-scores)[:10]))
    assert hits >= 0.97 * 200


@pytest.mark.parametrize("count", [1, 4])
def test_the_candidates_hold_the_places_closest_to_the_cues(world, count):
    mirror, meanings, factors, *_ = world
    hits = 0
    for cues in meanings[: 20 * count].reshape(20, count, -1):
        taste = Taste(cues=[Cue(cue, "") for cue in cues], meaning_model=1)
        plain = factors.sum(axis=1) / 7**0.5 / np.maximum(np.linalg.norm(factors, axis=1), 1.2)
        scores = 0.4 * plain + 0.3 * ((meanings @ cues.T).max(axis=1) + meanings @ unit(cues.sum(axis=0)))
        found = best_fitting(taste, mirror.places, mirror.places.present, 1100)
        hits += len(set(found) & set(np.argsort(-scores)[:10]))
    assert hits >= 0.97 * 200


def test_meanings_of_two_models_never_meet():
    places, ones = Mirror().places, np.ones(7)
    places.store([row(at, np.array([0.6, 0.8]), ones) for at in range(2)])
    places.store([row(2, np.array([0.6, 0.8, *[0] * 98]), ones, meaning_model="wider")])
    for rough in (False, True):
        [cosines] = places.cosines(np.arange(3), places.meaning(0)[None], places.meaning_model[0], rough)
        assert (cosines[1] > 0.8, np.isnan(cosines[2])) == (True, True)
    assert not places.meanings(np.arange(3), places.meaning_model[2])[:2].any()


@pytest.mark.parametrize("share", [0.05, 0.9])
@pytest.mark.parametrize("levels", [1, 3, 10**9])
def test_the_best_rows_are_exact_and_ties_go_to_the_oldest(share, levels):
    dice, columns = np.random.default_rng(0), Columns()
    columns._admit(list(map(str, range(5000))), dice.permutation(5000))
    scores, mask = dice.integers(levels, size=5000).astype(float), dice.random(5000) < share
    true = sorted(np.flatnonzero(mask), key=lambda slot: (-scores[slot], columns.numbers[slot]))
    assert set(columns.best(mask, scores.__getitem__, 100)) == set(true[:100])


def test_twins_are_hidden_however_many_sources_list_a_place():
    listings = [(f"site{at}", "FR") for at in range(50)] + [("site0", "FR"), ("site7", "US"), ("last", None)]
    mirror = Mirror()
    slots = mirror.places.store(
        [
            row(at, np.ones(2), np.ones(7), source=source, country=country, city_key="paris")
            for at, (source, country) in enumerate(listings)
        ]
    )
    assert set(slots) - set(mirror.twins.hidden(mirror.places.present)) == {0, 50, 51}
    assert list(mirror.twins.hidden(mirror.places.mask(slots[[48, 49]]))) == [49]
    assert list(np.flatnonzero(~mirror.twins.lesser(slots, slots % 40))) == [0, 39, 50, 51]
    left = mirror.places.present.copy()
    mirror.twins.leave_out(left, slots[:1])
    assert list(np.flatnonzero(left)) == [50, 51]
