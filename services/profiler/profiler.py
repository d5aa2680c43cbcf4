"""The encoder and its heads together."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from ..common.arrays import Encoded, Matrix
from ..common.logs import log
from ..common.runtime import Runtime
from .encoder import clip_encoder
from .heads import BRIDGED_COSINE, Heads
from .legibility import blend
from .pictures import Pixels
from .scored import Scored


class Profiler:
    def __init__(self, heads: Heads, runtime: Runtime) -> None:
        self.heads = heads
        self.encoder = clip_encoder(heads.encoder, runtime)

    def score_pictures(self, pixels: Pixels) -> dict[str, Any]:
        return self.score_vectors(self.encoder.pictures(pixels))

    def score_vectors(self, vectors: Matrix) -> dict[str, Any]:
        """The fields of `Scored`, for pictures that the encoder has read."""
        bank = self.heads.bank
        shares = bank.shares(vectors)
        sights = [bank.sights(row) for row in shares]
        factors, adjustment = self.heads.picture.factors(vectors, bank), self.heads.adjustment
        return Scored(
            factors=(adjustment.applied(factors, vectors) if adjustment else factors).tolist(),
            model=self.heads.model,
            concepts=[bank.shown(row) for row in shares],
            says_little=bank.says_little(shares).tolist(),
            sights=sights,
            doubt=self.heads.picture.doubt,
        ).model_dump()

    def score_texts(self, texts: Sequence[str], meanings: Encoded) -> dict[str, Any]:
        """CLIP reads what it can. The rest reaches its space from the meanings, over the bridge."""
        head, bridge = self.heads.text, self.heads.bridge
        legibility = self.encoder.legibility.of(texts)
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
            "text_model": self.heads.version,
        }
