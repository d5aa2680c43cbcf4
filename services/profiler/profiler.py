"""The encoder and its heads together."""

from collections.abc import Sequence
from typing import Any

from ..common.runtime import Runtime
from .encoder import ClipEncoder
from .heads import Heads
from .models import clip_model
from .pictures import Pixels


class Profiler:
    def __init__(self, heads: Heads, runtime: Runtime) -> None:
        self.heads = heads
        self.encoder = ClipEncoder(clip_model(heads.encoder), runtime)

    def score_pictures(self, pixels: Pixels) -> dict[str, Any]:
        vectors, bank = self.encoder.pictures(pixels), self.heads.bank
        shares = bank.shares(vectors)
        return {
            "factors": self.heads.picture.factors(vectors, bank).tolist(),
            "concepts": [bank.shown(row) for row in shares],
            "themes": bank.themes(shares),
            "model": self.heads.model,
        }

    def score_texts(self, texts: Sequence[str]) -> dict[str, Any]:
        vectors, head = self.encoder.texts(texts), self.heads.text
        return {
            "factors": head.factors(vectors).tolist(),
            "concepts": head.concepts(vectors, self.heads.bank),
            "model": self.heads.model,
        }
