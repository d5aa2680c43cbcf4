"""The maths of OurPlaces: similarity under a user's alpha, and learning that alpha from their pairs.

A row of feature similarities follows FEATURES, with NaN where either place lacks the feature.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ...common.arrays import Matrix, Vector

FEATURES = ("rating", "ranking", "review_count", "meaning", "factors")
PAPER_FEATURES = FEATURES[:3]
EQUAL = np.ones(len(FEATURES))

WIDTHS = {"rating": 2.0, "ranking": 0.8, "review_count": 4.0, "factors": 0.7}
"""The distance at which a feature's similarity has fallen to 1/e."""

DECISIVENESS = 20
"""The log odds by which a user is taken to prefer a place that is wholly more similar."""
ALPHA_SPREAD = 1.5
"""The standard deviation expected of the logarithm of an alpha."""


def figures(rating: Vector, ranking: Vector, review_count: Vector, out_of: Vector) -> Matrix:
    """The paper's three features, each on a scale where its width is 1."""
    # A rank runs from near 0 for the first to 1 for the last, out of a thousand where nothing is said.
    last = np.fmax(np.fmax(np.nan_to_num(out_of, nan=1000), ranking), 1)
    numbers = np.column_stack([rating, np.log1p(ranking) / np.log1p(last), np.log1p(review_count)])
    scaled: Matrix = numbers / np.array([WIDTHS[name] for name in PAPER_FEATURES])
    return scaled


def feature_similarities(figures_apart: Matrix, factors_apart_squared: Vector, cosines: Vector) -> Matrix:
    """The cosine of two numbers that are each spread over soft bins is a bell curve of their distance."""
    found = np.empty((len(FEATURES), len(cosines)), np.float32)
    numbers, meaning, factors = found[:3], found[3], found[4]
    np.exp(np.negative(np.square(figures_apart.T, out=numbers), out=numbers), out=numbers)
    np.clip(cosines, 0, 1, out=meaning)
    np.exp(np.abs(factors_apart_squared) * (-1 / WIDTHS["factors"] ** 2), out=factors)
    return found.T


def shares(features: Matrix, alpha: Vector) -> Matrix:
    """Each feature's part in the weighted mean. A missing feature drops out, weight and all."""
    weights = alpha * ~np.isnan(features)
    parts: Matrix = np.nan_to_num(features) * weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-12)
    return parts


def similarity(features: Matrix, alpha: Vector) -> Vector:
    """The sum of the shares."""
    weights = alpha.astype(features.dtype)
    known = np.logical_not(np.isnan(features)).astype(features.dtype)
    scores: Vector = np.fmax(features, 0) @ weights / (known @ weights + 1e-12)
    return scores


def pattern(chosen: Matrix) -> Vector:
    """The paper's cognition pattern: each feature's similarity, summed over a user's pairs."""
    sums: Vector = np.nansum(chosen, axis=0)
    return sums


def paper_alpha(sums: Vector | None) -> Vector:
    """The pattern itself, over the paper's three features; 1 for a new user."""
    ours = EQUAL * [name in PAPER_FEATURES for name in FEATURES]
    return ours if sums is None or not (sums * ours).any() else sums * ours


def learn_alpha(choices: Sequence[Matrix]) -> Vector:
    """The alpha, of mean 1, under which the first row of each choice best beats the other rows.

    This is a conditional logit with a prior at equal weights. A sum over the chosen alone, as in the
    paper, hardly differs between users: it cannot tell a preference from what all places share.
    """
    widest = max(map(len, choices))
    features = np.full((len(choices), widest, len(FEATURES)), np.nan)
    for at, choice in enumerate(choices):
        features[at, : len(choice)] = choice
    known, values = ~np.isnan(features), np.nan_to_num(features)
    padding = np.where(known.any(axis=-1), 0, -1e9)

    def loss_and_gradient(log_alpha: Vector) -> tuple[float, Vector]:
        weights = known * np.exp(log_alpha)
        weights /= np.maximum(weights.sum(axis=-1, keepdims=True), 1e-12)
        scores = (weights * values).sum(axis=-1)
        log_chances = log_softmax(DECISIVENESS * scores + padding, axis=1)
        slopes = DECISIVENESS * weights * (values - scores[..., None])
        gradient = np.einsum("cp,cpf->f", np.exp(log_chances), slopes) - slopes[:, 0].sum(axis=0)
        prior = log_alpha / ALPHA_SPREAD**2
        return prior @ log_alpha / 2 - log_chances[:, 0].sum(), gradient + prior

    best = minimize(
        loss_and_gradient, 0 * EQUAL, jac=True, method="L-BFGS-B", bounds=[(-6, 6)] * len(FEATURES)
    )
    alpha: Vector = np.exp(best.x) / np.exp(best.x).mean()
    return alpha


def leaning(alpha: Vector) -> Vector | None:
    """How an alpha departs from equal weights. Its cosine with another is the two users' similarity."""
    departure: Vector = alpha - alpha.mean()
    return departure if np.abs(departure).max() > 1e-4 else None


def by_feature(values: Vector, names: Sequence[str] = FEATURES) -> dict[str, float | None]:
    return {
        name: None if np.isnan(value) else round(float(value), 6)
        for name, value in zip(names, values, strict=False)
    }


def in_order(values: dict[str, float | None]) -> Vector:
    return np.array([values.get(name) for name in FEATURES], float)
