"""Fitting the heads, and measuring them on what they were not fitted on."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import eigh, solve
from scipy.stats import spearmanr
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPRegressor

from ..common.arrays import Matrix, Vector
from .heads import Bridge, ConceptBank, PictureHead, TextHead, kernel

PENALTY = 1.5
ROUNDS = 10
OFFSET_VARIANCE = 10
HALF_FAMILIAR = 1
"""How common a concept must be, beside the average one, to get half of the correction."""
FOLDS = 5
SHUFFLES = 20
"""With few destinations, one deal of the folds can flatter a model by more than a real gain."""
BRIDGE_PENALTY = 0.1
BRIDGE_STRETCH = 1.3
"""A regression draws its guesses towards the mean, where the text head finds them bland. This undoes it."""

Seen = tuple[Matrix, Matrix]
"""An album's vectors, and their shares of the concepts."""
Predictor = Callable[[Sequence[int], Sequence[int]], Matrix]
"""Fits on the examples at the first indexes and predicts those at the second."""


def held_out(count: int, predict: Predictor, shuffle: int = 0) -> Matrix:
    """A prediction for every example, each from a fit that did not see it."""
    folds = list(KFold(FOLDS, shuffle=True, random_state=shuffle).split(range(count)))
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


def _album_means(head: PictureHead, albums: Sequence[Seen], bank: ConceptBank) -> Matrix:
    """As served: without the pictures that say little, unless there are no others."""
    means = []
    for pictures, shares in albums:
        factors, telling = head.corrected(pictures, shares, bank), ~bank.says_little(shares)
        means.append((factors[telling] if telling.any() else factors).mean(axis=0))
    return np.array(means)


def _correlations(errors: Matrix) -> Matrix:
    """Between columns; one that never varies goes with no other."""
    centred = errors - errors.mean(axis=0)
    standard = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    correlations: Matrix = standard.T @ standard
    np.fill_diagonal(correlations, 1)
    return correlations


def fit_correction(
    albums: Sequence[Seen], scores: Matrix, bank: ConceptBank, form: type[PictureHead] = PictureHead
) -> PictureHead:
    """Ridge from the concepts' cosines to what their guess gets wrong, as a head with no variances yet.

    Scores belong to destinations, so it fits album means. Factors whose errors go together share evidence.
    """
    seen = np.mean([shares.mean(axis=0) for _, shares in albums], axis=0) * len(bank.names)
    familiarity = seen / (seen + HALF_FAMILIAR) * bank.loadings.any(axis=1)
    centre = np.mean([pictures.mean(axis=0) for pictures, _ in albums], axis=0)
    gates = np.array([(shares @ familiarity).mean() for _, shares in albums])
    means = np.array(
        [shares @ familiarity @ (pictures - centre) / len(shares) for pictures, shares in albums]
    )
    concepts = bank.vectors - bank.vectors.mean(axis=0)
    cosines = means @ concepts.T
    scale = max((cosines**2).sum() / len(albums), 1e-9)
    directions = (cosines @ concepts).T / scale
    kinship = _correlations(scores - np.array([shares.mean(axis=0) for _, shares in albums]) @ bank.loadings)
    # The covariance of all the scores is the Kronecker product of these two, so each is inverted alone.
    album_sizes, album_axes = eigh(means @ directions + OFFSET_VARIANCE * np.outer(gates, gates))
    factor_sizes, factor_axes = eigh(kinship)
    sizes = np.outer(album_sizes, factor_sizes) + PENALTY
    unknown, duals = np.zeros(scores.shape[1]), np.zeros(scores.shape)
    head = form(np.zeros((len(centre), len(unknown)), np.float32), unknown, familiarity, unknown, unknown)
    for _ in range(ROUNDS):  # Later rounds make up for the clipping and the lead, which are not linear.
        errors = scores - _album_means(head, albums, bank) - PENALTY * duals
        duals += album_axes @ (album_axes.T @ errors @ factor_axes / sizes) @ factor_axes.T
        weights = (directions @ duals @ kinship).astype(np.float32)
        bias = OFFSET_VARIANCE * gates @ duals @ kinship - centre @ weights
        head = replace(head, weights=weights, bias=bias)
    return head


def with_shares(albums: Sequence[Matrix], bank: ConceptBank) -> list[Seen]:
    return [(album, bank.shares(album)) for album in albums]


def _held_out_means(albums: Sequence[Seen], scores: Matrix, bank: ConceptBank, shuffle: int = 0) -> Matrix:
    def predict(train: Sequence[int], test: Sequence[int]) -> Matrix:
        head = fit_correction([albums[at] for at in train], scores[train], bank)
        return _album_means(head, [albums[at] for at in test], bank)

    return held_out(len(albums), predict, shuffle)


def fit_picture_head(albums: Sequence[Matrix], scores: Matrix, bank: ConceptBank) -> PictureHead:
    """The correction, with its error when cross-validated on these albums alone."""
    seen = with_shares(albums, bank)
    head, errors = fit_correction(seen, scores, bank), _held_out_means(seen, scores, bank) - scores
    spread = np.mean([head.corrected(*album, bank).var(axis=0) for album in seen], axis=0)
    return replace(head, album_variance=(errors**2).mean(axis=0), picture_variance=spread)


def held_out_heads(albums: Sequence[Matrix], scores: Matrix, bank: ConceptBank) -> list[PictureHead]:
    """For each album, a head that was fitted without it."""

    def fit(train: Sequence[int], test: Sequence[int]) -> Matrix:
        return np.full(len(test), fit_picture_head([albums[at] for at in train], scores[train], bank))

    return list(held_out(len(albums), fit))


def picture_accuracy(albums: Sequence[Matrix], scores: Matrix, bank: ConceptBank) -> Accuracy:
    """Cross-validated by destination: the mean over many shuffles of the folds."""
    seen = with_shares(albums, bank)
    runs = [Accuracy.of(_held_out_means(seen, scores, bank, shuffle), scores) for shuffle in range(SHUFFLES)]
    return Accuracy(*np.mean([astuple(run) for run in runs], axis=0))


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
