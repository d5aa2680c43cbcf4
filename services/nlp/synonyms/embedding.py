"""The worker's part in making a vocabulary."""

from functools import lru_cache
from typing import Any

from ...common.arrays import Encoded
from ..encoders.loaded import registered_encoder
from .nearest import whole_words


@lru_cache(maxsize=1)
def _words(encoder: str) -> list[str]:
    return whole_words(registered_encoder(encoder).backbone.tokenizer)


def encode_words(encoder: str, start: int, end: int) -> dict[str, Any]:
    words = _words(encoder)[start:end]
    vectors = Encoded(registered_encoder(encoder).encode(words), encoder)
    return vectors.pack() | {"words": words, "last": end >= len(_words(encoder))}
