"""An encoder's whole words with their vectors, and the nearest of them to any word or phrase."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from snowballstemmer import stemmer
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from ...common.arrays import Matrix, Vector
from ..lexicon import commonest
from .results import Bin, Distribution, Synonym

SAMPLE = 3000
"""The words whose pairs, 4.5 million, stand for all pairs."""
BINS = 40
MOST_WORDS = 40_000
ENGLISH_WORDS = 20_000
"""About as many as BERT has."""


def whole_words(tokenizer: Tokenizer) -> list[str]:
    """A WordPiece vocabulary's own words, else English ones. The commonest come first.

    Other tokenizers do not mark which pieces are whole, and a multilingual one would offer translations.
    """
    english = [word for word in commonest("en") if word.isascii() and word.isalpha() and len(word) > 2]
    pieces = tokenizer.get_vocab()
    if not isinstance(tokenizer.model, WordPiece) or len(pieces) > 2 * MOST_WORDS:
        return english[:ENGLISH_WORDS]
    own = dict.fromkeys(piece.lower() for piece in sorted(pieces, key=pieces.__getitem__) if piece.isalpha())
    known = set(english)
    # A piece that starts words, such as "accomm", looks like a word; if it is none, it starts a longer one.
    stems = {word[:end] for word in known | set(own) for end in range(len(word))} - known
    rare = [word for word in own if word not in known and word not in stems and len(word) > 2]
    words = [*(word for word in english if word in own), *rare][:MOST_WORDS]
    return words if len(words) > 1 else english[:ENGLISH_WORDS]


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    vectors: Matrix

    @classmethod
    def of(cls, encoder: Any, most: int | None = None) -> Self:
        """Of an `Encoder`, which reads each word as a text of its own. `most` keeps only the commonest."""
        words = whole_words(encoder.backbone.tokenizer)[:most]
        return cls(words, encoder.encode(words))

    def nearest(self, query: str, vector: Vector, limit: int = 8) -> list[Synonym]:
        """Leaves out the query, and any word that is only another form of it or of one before."""
        stem = stemmer("english").stemWord
        seen = {stem("".join(filter(str.isalnum, query.lower())))}
        similarities = self.vectors @ vector
        found: list[Synonym] = []
        for at in np.argsort(-similarities, kind="stable"):
            if len(found) == limit:
                break
            if (root := stem(self.words[at])) not in seen:
                seen.add(root)
                found.append(Synonym(word=self.words[at], similarity=round(float(similarities[at]), 4)))
        return found

    @cached_property
    def distribution(self) -> Distribution:
        """How alike two words are, over all pairs of a fixed sample."""
        rows = self.vectors[np.random.default_rng(0).permutation(len(self.words))[:SAMPLE]]
        cosines = (rows @ rows.T)[np.tri(len(rows), k=-1, dtype=bool)].clip(-1, 1)
        counts, edges = np.histogram(cosines, BINS, (-1, 1))
        return Distribution(
            words=len(self.words),
            pairs=len(cosines),
            mean=round(float(cosines.mean()), 4),
            deviation=round(float(cosines.std()), 4),
            bins=[
                Bin(low=round(float(low), 2), high=round(float(high), 2), share=count / len(cosines))
                for count, low, high in zip(counts, edges, edges[1:], strict=False)
            ],
        )
