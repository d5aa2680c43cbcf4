"""A linear model of words and word pairs. Its errors are not the network's, so the two mix well."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from ...common.arrays import Matrix, Vector

LANGUAGES = ("en", "fr")
"""Those that it has seen. Any other would be read as a few misspelt words."""
FEWEST_WORDS = 12
_HASHED = HashingVectorizer(
    token_pattern=r"\w+|[!?]", ngram_range=(1, 2), n_features=2**19, alternate_sign=False, norm=None
)


def can_read(text: str, language: str | None) -> bool:
    return language in LANGUAGES and len(text.split(maxsplit=FEWEST_WORDS)) >= FEWEST_WORDS


def _weighted(counts: Any, rarity: Vector) -> Any:
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    return normalize(counts)


@dataclass(frozen=True)
class Wording:
    rarity: Vector
    weights: Matrix

    def logits(self, texts: Sequence[str]) -> Matrix:
        logits: Matrix = _weighted(_HASHED.transform(texts), self.rarity) @ self.weights
        return logits

    @classmethod
    def fit(cls, texts: Sequence[str], classes: Sequence[int]) -> Self:
        counts = _HASHED.transform(texts)
        having = np.bincount(counts.indices, minlength=counts.shape[1])
        rarity = np.where(having >= 3, 1 + np.log(len(texts) / (1 + having)), 0)
        model = LogisticRegression(alpha=1 / 8, class_weight="balanced", fit_intercept=False, max_iter=300)
        return cls(rarity, model.fit(_weighted(counts, rarity), classes).coef_.T)
