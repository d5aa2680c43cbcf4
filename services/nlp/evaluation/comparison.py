"""Putting one encoder through every task that there is material for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits
lazy from umap.umap_ import UMAP

from ...common.arrays import Matrix
from ...common.schemas import Method
from ..encoders.embedding import Encoder
from ..synonyms.nearest import Vocabulary
from ..synonyms.results import Distribution, Synonym
from ..topics.clusters import find_topics
from ..topics.results import Topics
from .classification import Scores, frozen_scores
from .labelled import Labelled

FEWEST_PHOTOS = 5
PAPER_WORDS = ("authenticity", "experience", "entrance", "destination")


@dataclass(frozen=True)
class Photo:
    name: str
    tags: str
    jpeg: bytes


@dataclass(frozen=True)
class Material:
    labelled: list[Labelled]
    photos: list[Photo]
    words: Sequence[str]
    vocabulary: int | None
    """How many of each encoder's commonest words may be synonyms."""
    method: Method


@dataclass(frozen=True, eq=False)
class Findings:
    encoder: str
    scores: list[Scores]
    """One for each labelled set."""
    text_topics: Topics | None
    """Of the first labelled set."""
    photo_vectors: Matrix | None
    photo_map: Matrix | None
    photo_topics: Topics | None
    synonyms: list[list[Synonym]]
    distribution: Distribution


def examine(name: str, encoder: Encoder, material: Material, say: Callable[[str], object]) -> Findings:
    scores, text_topics = [], None
    for data in material.labelled:
        say(f"reading {len(data.texts):,} texts of {data.name}")
        vectors = encoder.encode(data.texts)
        scores.append(frozen_scores(data, vectors))
        text_topics = text_topics or find_topics(data.texts, vectors, material.method)
    photo_vectors = photo_map = photo_topics = None
    if tags := [photo.tags for photo in material.photos]:
        say(f"mapping {len(tags):,} photos")
        photo_vectors = encoder.encode(tags)
        photo_map = _umap(photo_vectors)
        photo_topics = find_topics(tags, photo_vectors, material.method, repeat_examples=True)
    say("reading its vocabulary")
    vocabulary = Vocabulary.of(encoder, material.vocabulary)
    synonyms = list(map(vocabulary.nearest, material.words, encoder.encode(material.words), strict=True))
    return Findings(
        name, scores, text_topics, photo_vectors, photo_map, photo_topics, synonyms, vocabulary.distribution
    )


def _umap(vectors: Matrix) -> Matrix:
    """Points in the unit square. They are kept apart, since each will be a photo."""
    neighbours = int(np.clip(len(vectors) // 4, 2, 15))
    umap = UMAP(
        neighbours,
        metric="cosine",
        min_dist=0.8,
        n_epochs=200,
        init="pca",
        random_state=0,
        n_jobs=1,
        compatibility_layout=True,
    )
    with threadpool_limits(1, "openmp"):  # numba changes the count of threads, which torch shares.
        points = np.nan_to_num(umap.fit_transform(vectors))
    scaled: Matrix = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    return scaled
