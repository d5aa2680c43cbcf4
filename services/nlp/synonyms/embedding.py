"""The worker's part in making a vocabulary."""

from functools import lru_cache
from typing import Any

from ...common.arrays import Encoded
from ...common.job_runner import Run
from ..encoders.choice import review_encoder
from ..encoders.loaded import registered_encoder
from .keeping import WORDS_A_PART, add_part, parts_kept
from .nearest import whole_words


@lru_cache(maxsize=1)
def _words(encoder: str) -> list[str]:
    return whole_words(registered_encoder(encoder).backbone.tokenizer)


def encode_words(encoder: str, start: int, end: int) -> dict[str, Any]:
    words = _words(encoder)[start:end]
    vectors = Encoded(registered_encoder(encoder).encode(words), encoder)
    return vectors.pack() | {"words": words, "last": end >= len(_words(encoder))}


def embed_vocabulary(run: Run) -> dict[str, Any]:
    """The job that adds the parts that the serving encoder's vocabulary lacks."""
    while True:
        encoder = review_encoder(run.db).id
        parts, complete = parts_kept(run.db, encoder)
        if complete:
            return {"words": len(_words(encoder))}
        add_part(run.db, encoder, parts, encode_words)
        run.save(parts * WORDS_A_PART / len(_words(encoder)), {})
        run.give_way()
