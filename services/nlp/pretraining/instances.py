"""Masked pairs of passages, by the rules of `create_pretraining_data.py` in the BERT repository.

They are drawn afresh for each step, where that script writes ten maskings of the corpus beforehand.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .corpus import Corpus, Ids

SHORT_SHARE = 0.1
MASKED_SHARE = 0.15
NOT_ASKED = -100


@dataclass(frozen=True)
class Marks:
    """A vocabulary's special tokens, and its size."""

    opening: int
    closing: int
    mask: int
    size: int


@dataclass(frozen=True)
class Batch:
    ids: Ids
    segments: Ids
    present: Ids
    """0 for padding."""
    answers: Ids
    """The token to predict, or NOT_ASKED."""
    is_random: Ids
    """For each pair, 1 if the second passage comes from another document."""


def draw_batch(corpus: Corpus, marks: Marks, count: int, length: int, rng: Generator) -> Batch:
    ids, segments, present = np.zeros((3, count, length), np.int64)
    answers, is_random = np.full((count, length), NOT_ASKED), np.zeros(count, np.int64)
    for row in range(count):
        first, second, is_random[row] = _pair(corpus, length - 3, rng)
        middle, end = len(first) + 1, len(first) + len(second) + 3
        ids[row, :end] = [marks.opening, *first, marks.closing, *second, marks.closing]
        segments[row, middle + 1 : end] = present[row, :end] = 1
        words = np.r_[1:middle, middle + 1 : end - 1]
        asked = rng.choice(words, max(1, round(end * MASKED_SHARE)), replace=False)
        answers[row, asked] = ids[row, asked]
        lot = rng.random(len(asked))
        others = rng.integers(marks.size, size=len(asked))
        ids[row, asked] = np.select([lot < 0.8, lot < 0.9], [marks.mask, others], ids[row, asked])
    return Batch(ids, segments, present, answers, is_random)


def _pair(corpus: Corpus, room: int, rng: Generator) -> tuple[list[int], list[int], bool]:
    edges = corpus.sentence_edges
    target = int(rng.integers(2, room + 1)) if rng.random() < SHORT_SHARE else room
    sentence = int(rng.integers(len(edges) - 1))
    document = int(corpus.document_edges.searchsorted(sentence, "right")) - 1
    start, end = _passage(corpus, document, sentence, target)
    cut = int(rng.integers(start + 1, end)) if end - start > 1 else end
    first = corpus.tokens[edges[start] : edges[cut]]
    if is_random := cut == end or rng.random() < 0.5:
        other = (document + int(rng.integers(1, corpus.documents))) % corpus.documents
        cut = int(rng.integers(*corpus.document_edges[other : other + 2]))
        end = _end(corpus, other, cut, target - len(first))
    second = corpus.tokens[edges[cut] : edges[end]]
    # The longer passage loses tokens, each from its front or its back, until the pair fits.
    keep_first = min(len(first), max(room - len(second), (room + 1) // 2))
    kept = []
    for tokens, keep in ((first, keep_first), (second, min(len(second), room - keep_first))):
        front = rng.binomial(len(tokens) - keep, 0.5)
        kept.append(tokens[front : front + keep].tolist())
    return kept[0], kept[1], is_random


def _passage(corpus: Corpus, document: int, sentence: int, target: int) -> tuple[int, int]:
    """Sentences of a document that reach the target length: from this one on, and if need be before it."""
    end = _end(corpus, document, sentence, target)
    reach = int(corpus.sentence_edges.searchsorted(corpus.sentence_edges[end] - target, "right")) - 1
    return min(sentence, max(reach, int(corpus.document_edges[document]))), end


def _end(corpus: Corpus, document: int, start: int, target: int) -> int:
    reach = int(corpus.sentence_edges.searchsorted(corpus.sentence_edges[start] + max(target, 1)))
    return min(reach, int(corpus.document_edges[document + 1]))
