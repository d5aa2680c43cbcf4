"""Fitting the heads, and measuring them on what they were not fitted on."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.linalg import block_diag, solve
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPRegressor

from ..common.arrays import Matrix, Vector
from .heads import Bridge, ConceptBank, PictureHead, TextHead, kernel

PENALTIES = (0.0003, 0.001, 0.003)
FOLDS = 5
BRIDGE_PENALTY = 0.1
BRIDGE_STRETCH = 1.3
"""A regression draws its guesses towards the mean, where the text head finds them bland. This undoes it."""

Predictor = Callable[[Sequence[int], Sequence[int]], Matrix]
"""Fits on the examples at the first indexes and predicts those at the second."""


def held_out(count: int, predict: Predictor) -> Matrix:
    """A prediction for every example, each from a fit that did not see it."""
    folds = list(KFold(FOLDS, shuffle=True, random_state=0).split(range(count)))
    predictions = np.concatenate([predict(train, test) for train, test in folds])
    ordered: Matrix = predictions[np.argsort(np.concatenate([test for _, test in folds]))]
    return ordered


@dataclass(frozen=True)
class Accuracy:
    """Each array has one figure for each factor."""

    mae: Vector
    spearman: Vector
    bias: Vector

    @classmethod
    def of(cls, predicted: Matrix, true: Matrix) -> Self:
        spearman = [
            spearmanr(guess, score).statistic for guess, score in zip(predicted.T, true.T, strict=True)
        ]
        return cls(np.abs(predicted - true).mean(axis=0), np.array(spearman), (predicted - true).mean(axis=0))


def _fit_with_penalty(
    albums: Sequence[Matrix], scores: Matrix, bank: ConceptBank, penalty: float
) -> PictureHead:
    """Scores belong to destinations, not to photos, so it is each album's mean that must match."""
    pictures = np.concatenate(albums)
    shares = bank.shares(pictures)
    seen = shares.mean(axis=0) * len(bank.names)  # 1 for a concept as common as the average one.
    familiarity = seen / (seen + 1)
    gate, prior, centre = (shares @ familiarity)[:, None], bank.log_odds(shares), pictures.mean(axis=0)
    inputs = np.column_stack([pictures - centre, np.ones(len(pictures))]).astype(np.float32)
    album_means = block_diag(*(np.full(len(album), 1 / len(album)) for album in albums))
    shape = (inputs.shape[1], scores.shape[1])
    penalties = np.append(np.full(shape[0] - 1, penalty), 0)[:, None]

    def loss_and_gradient(flat: Vector) -> tuple[float, Vector]:
        weights = flat.reshape(shape)
        factors = expit(prior + gate * (inputs @ weights.astype(np.float32)))
        errors = album_means @ factors - scores
        slopes = (album_means.T @ errors * factors * (1 - factors) * gate).astype(np.float32)
        loss = (errors**2).sum() + (penalties * weights**2).sum()
        return loss, 2 * (inputs.T @ slopes + penalties * weights).ravel()

    start = np.zeros(shape).ravel()
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 80}).x.reshape(
        shape
    )
    return PictureHead(best[:-1], best[-1] - centre @ best[:-1], familiarity)


def _held_out_albums(
    albums: Sequence[Matrix],
    scores: Matrix,
    bank: ConceptBank,
    fit: Callable[[list[Matrix], Matrix, ConceptBank], PictureHead],
) -> Matrix:
    def predict(train: Sequence[int], test: Sequence[int]) -> Matrix:
        head = fit([albums[index] for index in train], scores[train], bank)
        return np.array([head.factors(albums[index], bank).mean(axis=0) for index in test])

    return held_out(len(albums), predict)


def fit_picture_head(albums: Sequence[Matrix], scores: Matrix, bank: ConceptBank) -> PictureHead:
    """Fit with the penalty that cross-validates best on these albums alone."""

    def error(penalty: float) -> float:
        guesses = _held_out_albums(albums, scores, bank, partial(_fit_with_penalty, penalty=penalty))
        return float(((guesses - scores) ** 2).mean())

    return _fit_with_penalty(albums, scores, bank, min(PENALTIES, key=error))


def picture_accuracy(albums: Sequence[Matrix], scores: Matrix, bank: ConceptBank) -> Accuracy:
    guesses = _held_out_albums(albums, scores, bank, fit_picture_head)
    return Accuracy.of(guesses, scores)


def mean_guess_error(scores: Matrix) -> float:
    guesses = held_out(len(scores), lambda train, test: np.tile(scores[train].mean(axis=0), (len(test), 1)))
    return float(np.abs(guesses - scores).mean())


def fit_text_head(texts: Matrix, scores: Matrix) -> TextHead:
    centre = texts.mean(axis=0)
    network = MLPRegressor(hidden_layer_sizes=(256,), alpha=0.003, max_iter=40, tol=0, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # It stops early on purpose.
        network.fit(texts - centre, scores.astype(np.float32))
    (hidden, output), (hidden_bias, bias) = network.coefs_, network.intercepts_
    return TextHead(centre, hidden, hidden_bias, output, bias)


def fit_bridge(meanings: Matrix, meaning_model: str, clip: Matrix) -> Bridge:
    """Fit on English texts as both encoders read them. It needs no labels and no translations."""
    centre = clip.mean(axis=0)
    penalised = kernel(meanings, meanings) + BRIDGE_PENALTY * np.eye(len(meanings))
    weights = BRIDGE_STRETCH * solve(penalised, clip - centre, assume_a="pos")
    return Bridge(meaning_model, meanings.astype(np.float16), weights.astype(np.float16), centre)


def text_accuracy(texts: Matrix, scores: Matrix) -> Accuracy:
    guesses = held_out(
        len(texts), lambda train, test: fit_text_head(texts[train], scores[train]).factors(texts[test])
    )
    return Accuracy.of(guesses, scores)
