"""The encoder and its heads together."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from ..common.arrays import Encoded
from ..common.logs import log
from ..common.runtime import Runtime
from .encoder import ClipEncoder
from .heads import BRIDGED_COSINE, Heads
from .legibility import Legibility, blend
from .models import clip_model
from .pictures import Pixels


class Profiler:
    def __init__(self, heads: Heads, runtime: Runtime) -> None:
        self.heads = heads
        self.encoder = ClipEncoder(clip_model(heads.encoder), runtime)

    @cached_property
    def legibility(self) -> Legibility:
        return Legibility(self.encoder.whole_words())

    def score_pictures(self, pixels: Pixels) -> dict[str, Any]:
        vectors, bank = self.encoder.pictures(pixels), self.heads.bank
        shares = bank.shares(vectors)
        return {
            "factors": self.heads.picture.factors(vectors, bank).tolist(),
            "concepts": [bank.shown(row) for row in shares],
            "themes": bank.themes(shares),
            "model": self.heads.model,
        }

    def score_texts(self, texts: Sequence[str], meanings: Encoded) -> dict[str, Any]:
        """CLIP reads what it can. The rest reaches its space from the meanings, over the bridge."""
        head, bridge = self.heads.text, self.heads.bridge
        legibility = self.legibility.of(texts)
        direct, bridged = np.zeros((2, len(texts), len(head.centre)), np.float32)
        if (foreign := legibility < 1).any():
            if meanings.model == bridge.meaning_model:
                bridged[foreign] = bridge.cross(meanings.rows[foreign])
            else:
                log.warning(
                    "reading every text as English; run `roamkin train profiler` for this sentence encoder",
                    fitted_on=bridge.meaning_model,
                    given=meanings.model,
                )
                legibility[:] = 1
        if (legible := legibility > 0).any():
            direct[legible] = self.encoder.texts(list(compress(texts, legible)))
        vectors = blend(direct, bridged, legibility)
        return {
            "factors": head.factors(vectors).tolist(),
            "concepts": head.concepts(vectors, self.heads.bank, blend(1, BRIDGED_COSINE, legibility)),
            "model": self.heads.model,
        }
