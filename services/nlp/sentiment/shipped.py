"""The model that works from the first start: the adapted network, mixed with a model of wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.torch import load_file

from ...common.arrays import Matrix, Vector
from ...common.runtime import Runtime
from ..languages import language_of
from ..models import SENTIMENT_ENCODER
from ..sentences import sentence_spans
from .metrics import Calibration
from .opinions import Opinion, opinions
from .reading import Reader
from .weights import ADAPTERS, FOLDER, MIXING
from .wording import Wording, can_read


@dataclass(frozen=True)
class Verdict:
    scores: Vector
    opinions: list[Opinion]
    language: str | None


@dataclass(frozen=True)
class Mixing:
    wording: Wording
    alone: Calibration
    together: Calibration

    def scores(self, texts: Sequence[str], languages: Sequence[str | None], logits: Matrix) -> Matrix:
        scores = self.alone(logits)
        if any(legible := list(map(can_read, texts, languages, strict=True))):
            scores[legible] = self.together(
                logits[legible], self.wording.logits(list(compress(texts, legible)))
            )
        return scores

    def save(self, path: Path) -> None:
        arrays = {
            f"{part}.{name}": array.astype(np.float16)
            for part, numbers in vars(self).items()
            for name, array in vars(numbers).items()
        }
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            wording, alone, together = (
                {
                    key.partition(".")[2]: saved[key].astype(float, "C")
                    for key in saved
                    if key.startswith(part)
                }
                for part in ("wording", "alone", "together")
            )
        return cls(Wording(**wording), Calibration(**alone), Calibration(**together))


class Shipped:
    def __init__(self, runtime: Runtime, folder: Path = FOLDER) -> None:
        encoder = SENTIMENT_ENCODER.path("config.json").parent
        self.reader = Reader(encoder, load_file(folder / ADAPTERS), runtime)
        self.mixing = Mixing.load(folder / MIXING)

    def judge(self, texts: Sequence[str]) -> list[Verdict]:
        if not texts:
            return []
        spans = [sentence_spans(text) for text in texts]
        readings = self.reader.read(
            [[text[start:end] for start, end in found] for text, found in zip(texts, spans, strict=True)]
        )
        languages = list(map(language_of, texts))
        scores = self.mixing.scores(texts, languages, np.array([reading.logits for reading in readings]))
        return [
            Verdict(row, opinions(found, reading.mentioned, reading.polarity), language)
            for row, found, reading, language in zip(scores, spans, readings, languages, strict=True)
        ]


@cache
def shipped() -> Shipped:
    return Shipped(Runtime.best())
