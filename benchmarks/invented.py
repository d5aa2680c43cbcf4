"""Rows of invented places, users, ratings and pairs, for the worlds that benchmarks run on."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from roamkin.common.arrays import unit
from roamkin.common.ids import fold
from roamkin.places.cognition.similarity import FEATURES, by_feature, leaning

INHERITED = 0.55
"""The share of an invented place's variance that comes from its real parent."""
DISTRICTS = 8
"""How many cities each real one becomes."""


def _vectors(real: Sequence[dict], parents: np.ndarray, dice: Generator) -> np.ndarray:
    """Factors and meanings, end to end, with the mean and covariance of the real places of each type."""
    vectors = np.array([np.r_[place["factors"], place["meaning"]] for place in real], np.float32)
    types = np.array([place["type"] for place in real])
    made = np.empty((len(parents), vectors.shape[1]), np.float32)
    for name in np.unique(types):
        mean, ours = vectors[types == name].mean(axis=0), types[parents] == name
        variances, axes = np.linalg.eigh(np.cov(vectors[types == name].T, bias=True))
        spread = (axes * np.sqrt(variances.clip(0) * (1 - INHERITED))).astype(np.float32)
        noise = dice.standard_normal((ours.sum(), len(mean)), np.float32) @ spread.T
        made[ours] = mean + INHERITED**0.5 * (vectors[parents[ours]] - mean) + noise
    return made


def _figures(dice: Generator) -> dict:
    out_of = int(dice.integers(20, 3000))
    figures = {
        "rating": round(float(np.clip(dice.normal(4.1, 0.5), 1, 5)), 1),
        "ranking": int(dice.integers(1, out_of)),
        "ranking_out_of": out_of,
        "review_count": int(dice.lognormal(4.5, 1.6)),
    }
    return figures if dice.random() < 0.85 else dict.fromkeys(figures)


def invent_places(real: Sequence[dict], count: int, source: str, dice: Generator) -> Iterator[dict]:
    parents = dice.integers(len(real), size=count)
    districts = (DISTRICTS * dice.random(count) ** 2).astype(int)
    centres: dict[str, np.ndarray] = {}
    for number, (at, vector) in enumerate(zip(parents, _vectors(real, parents, dice), strict=True)):
        parent, other = real[at], real[dice.integers(len(real))]
        name = " ".join([other["name"].split()[0], *parent["name"].split()[-2:]])
        city = f"{parent['city']} {districts[number] + 1}"
        centre = centres.setdefault(city, dice.uniform((-50, -170), (65, 170)))
        latitude, longitude = (centre + dice.normal(0, 0.03, 2)).tolist()
        yield (
            parent
            | _figures(dice)
            | {
                "id": f"{source}:{number}",
                "source": source,
                "name": name,
                "name_key": fold(name),
                "city": city,
                "city_key": fold(city),
                "latitude": latitude,
                "longitude": longitude,
                "attributes": {},
                "factors": vector[:7].clip(0, 1),
                "meaning": unit(vector[7:]).astype(np.float16),
            }
        )


def invent_users(users: Sequence[str], dice: Generator) -> Iterator[dict]:
    """Their alphas are drawn, not learnt from their pairs, and many lean hard on one feature."""
    for user in users:
        alpha = len(FEATURES) * dice.dirichlet([0.6] * len(FEATURES)).clip(1e-3)
        sums = dice.uniform(0.5, 2, len(FEATURES))
        yield {
            "id": user,
            "alpha": by_feature(alpha),
            "pattern": by_feature(sums),
            "leaning": leaning(alpha).astype(np.float32),
            "paper_pattern": sums[:3].astype(np.float32),
        }


def _skewed(count: int, spread: float, dice: Generator) -> np.ndarray:
    weights = dice.lognormal(0, spread, count)
    return weights / weights.sum()


def invent_ratings(
    users: Sequence[str], places: Sequence[tuple[str, str]], count: int, source: str, dice: Generator
) -> Iterator[dict]:
    """Half are in the user's home city, and most others in three more. A few users have very many."""
    cities = np.unique([city or "" for _, city in places], return_inverse=True)[1]
    by_city, fame, draws = np.argsort(cities), _skewed(len(places), 2, dice), 3 * count
    ladder = np.cumsum(fame[by_city])
    borders = np.r_[0, np.cumsum(np.bincount(cities, fame))]
    haunts = dice.choice(cities, (len(users), 4))
    who = dice.choice(len(users), draws, p=_skewed(len(users), 1.1, dice))
    city = haunts[who, dice.choice(4, draws, p=(0.61, 0.13, 0.13, 0.13))]
    rung = np.where(
        dice.random(draws) < 0.1, dice.random(draws), dice.uniform(borders[city], borders[city + 1])
    )
    where = by_city[np.searchsorted(ladder, rung).clip(max=len(places) - 1)]
    kept = np.sort(np.unique(who * len(places) + where, return_index=True)[1])[:count]
    who, where = who[kept], where[kept]
    stars = dice.normal(4.1, 0.4, len(places))[where] + dice.normal(0, 0.4, len(users))[who]
    stars = dice.normal(stars, 0.8).round().clip(1, 5)
    for user, place, rating in zip(who.tolist(), where.tolist(), stars.tolist(), strict=True):
        told = {"rating": rating, "in_file": rating, "source": source}
        yield {"user_id": users[user], "place_id": places[place][0], **told}


def invent_pairs(users: Sequence[str], places: Sequence[str], source: str, dice: Generator) -> Iterator[dict]:
    """Two for each user."""
    drawn = dice.choice(len(places), (len(users), 8), p=_skewed(len(places), 2, dice))
    for user, row in zip(users, drawn.tolist(), strict=True):
        ends = list(dict.fromkeys(row))[:4]
        for first, second in zip(ends[::2], ends[1::2], strict=False):
            features = dice.random((4, len(FEATURES))).round(3)
            yield {
                "user_id": user,
                "place_id": places[first],
                "similar_place_id": places[second],
                "features": by_feature(features[0]),
                "rivals": features[1:].tolist(),
                "changes": 0,
                "shown": (),
                "source": source,
            }
