"""Topics as in the TourBERT paper: k-means on texts' vectors, with k chosen by silhouette."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from ...common.arrays import Matrix, Vector, unit
from ...common.schemas import Method
from .results import Topic, Topics, Trial
from .words import WordCounts

EXAMPLES = 10
MOST_TOPICS = 40
TEXTS_FOR_A_TOPIC = 3
COMPONENTS = 48
SILHOUETTE_SAMPLE = 2000
_NOT_WORDING = regex.compile(r"[\p{P}\p{C}]+")
Labels = NDArray[np.integer[Any]]


def find_topics(
    texts: Sequence[str],
    vectors: Matrix,
    method: Method = "default",
    k: int | None = None,
    repeat_examples: bool = False,
) -> Topics:
    """The topics of texts, given a vector for each. Their order makes no difference.

    `k` fixes the number of topics, as far as there are different texts. Copies of a text are one example,
    unless `repeat_examples` says that they stand for different things, such as photos.
    """
    assignments: list[int | None] = [None] * len(texts)
    if not (groups := _copies(texts)):
        return Topics(topics=[], assignments=assignments, silhouette=None, trials=[])
    firsts, copies = [group[0] for group in groups], np.array([len(group) for group in groups], float)
    counts = WordCounts.of([texts[at] for at in firsts])
    points = np.asarray(vectors, np.float32)[firsts]
    if method != "paper":
        points = _contrasted(points)
    choices = [min(k, len(groups))] if k else _choices(len(groups), int(copies.sum()), method)
    with threadpool_limits(1, "openmp"):  # Threads add up in the order that they finish.
        labels, trials = _best_clustering(points, copies, choices)
    sizes = np.bincount(labels, copies)
    clusters = [labels == label for label in np.argsort(-sizes, kind="stable") if sizes[label]]
    centres = np.array([np.average(points[inside], 0, copies[inside]) for inside in clusters])
    topics = []
    for number, (inside, centre, (x, y)) in enumerate(zip(clusters, centres, _mapped(centres), strict=True)):
        members = np.flatnonzero(inside)
        nearest = members[np.linalg.norm(points[members] - centre, axis=1).argsort(kind="stable")]
        shown = [*groups[row][: EXAMPLES if repeat_examples else 1] for row in nearest][:EXAMPLES]
        for at in (at for row in members for at in groups[row]):
            assignments[at] = number
        frequencies = counts.describe(inside * copies, copies, method)
        topics.append(
            Topic(
                words=[frequency.word for frequency in frequencies],
                frequencies=frequencies,
                size=int(copies[inside].sum()),
                examples=[texts[at] for at in shown],
                example_indices=shown,
                x=round(float(x), 4),
                y=round(float(y), 4),
            )
        )
    silhouette = max((trial.silhouette for trial in trials), default=None)
    return Topics(topics=topics, assignments=assignments, silhouette=silhouette, trials=trials)


def _copies(texts: Sequence[str]) -> list[list[int]]:
    """The indices of texts that differ only in case and punctuation, in an order set by their wording."""
    groups: dict[str, list[int]] = {}
    for at in sorted(range(len(texts)), key=texts.__getitem__):
        if wording := " ".join(_NOT_WORDING.sub(" ", texts[at]).casefold().split()):
            groups.setdefault(wording, []).append(at)
    return list(groups.values())


def _principal(rows: Matrix, count: int) -> Matrix:
    """The rows on their first principal components."""
    left, scales, _ = randomized_svd(rows - rows.mean(0), min(count, *rows.shape), random_state=0)
    projected: Matrix = left * scales
    return projected


def _contrasted(points: Matrix) -> Matrix:
    """Directions from the average text. All reviews are much alike, and topics lie in how they differ."""
    return unit(_principal(points, COMPONENTS))


def _mapped(centres: Matrix) -> Matrix:
    flat = _principal(centres, 2)
    return np.pad(flat, ((0, 0), (0, 2 - flat.shape[1])))


def _choices(distinct: int, total: int, method: Method) -> list[int]:
    """The numbers of topics to try. Left free, the silhouette splits most sets of reviews in two."""
    most = min(MOST_TOPICS, distinct, total // TEXTS_FOR_A_TOPIC)
    if most < 2:
        return [1]
    if method == "paper":
        return list(range(2, most + 1))
    fewest = int(np.clip(np.sqrt(distinct) / 3.5, 2, MOST_TOPICS // 2))
    most = min(most, max(3 * fewest, 10))
    return sorted({round(k) for k in np.linspace(fewest, most, 9)})


def _best_clustering(points: Matrix, copies: Vector, choices: list[int]) -> tuple[Labels, list[Trial]]:
    every_copy = np.repeat(np.arange(len(points)), copies.astype(int))
    sample = np.random.default_rng(0).permutation(every_copy)[:SILHOUETTE_SAMPLE]
    distances = pairwise_distances(points[sample])
    different = len(np.unique(points, axis=0))
    best, trials = np.zeros(len(points), int), list[Trial]()
    for k in sorted({min(k, different) for k in choices} - {1}):
        means = KMeans(k, n_init=4 if len(points) < 500 else 1, random_state=0)
        labels = means.fit_predict(points, sample_weight=copies)
        scorable = 1 < len(set(labels[sample])) < len(sample)
        score = round(silhouette_score(distances, labels[sample], metric="precomputed"), 4) if scorable else 0
        if all(score > trial.silhouette for trial in trials):
            best = labels
        trials.append(Trial(k=k, silhouette=score))
    return best, trials
