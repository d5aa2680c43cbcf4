"""The models that an operator trains, and how they share the work with the shipped one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import torch
from safetensors.torch import load

from ...common.arrays import Matrix
from ...common.database import transaction
from ...common.runtime import Runtime
from ...common.stored_files import get_file
from ...common.versions import Served, Version, find_version
from ..encoders.loaded import registered_encoder
from ..encoders.sources import folder_of
from ..languages import language_of
from ..sentences import sentences
from .metrics import Calibration
from .one_layer import OneLayer
from .reading import Reader
from .shipped import Verdict, shipped
from .weights import shipped_name

WEIGHTS = "weights.safetensors"
Embed = Callable[[str, Sequence[str]], Matrix]
"""The vectors that an encoder, named by its version's id, gives some texts."""


def embed_afresh(encoder: str, texts: Sequence[str]) -> Matrix:
    return registered_encoder(encoder).encode(texts).astype(np.float16).astype(np.float32)  # As if stored.


class Trained:
    def __init__(self, name: str, details: Mapping[str, Any], weights: Mapping[str, torch.Tensor]) -> None:
        self.name, self._base, self._languages = name, details["base"], details["languages"]
        self.calibration = Calibration(*map(np.array, details.get("calibration", ([1], [0, 0, 0]))))
        self._model: OneLayer | Reader
        if details["method"] == "paper":
            self._model = OneLayer(weights["weights"].numpy(), weights["bias"].numpy())
        else:
            with transaction() as db:
                encoder = find_version(db, self._base)
            self._model = Reader(folder_of(encoder), weights, Runtime.best())

    def can_read(self, text: str, verdict: Verdict | None) -> bool:
        return (verdict.language if verdict else language_of(text)) in self._languages

    def logits(self, texts: Sequence[str], embed: Embed) -> Matrix:
        if isinstance(self._model, OneLayer):
            return self._model.logits(embed(self._base, texts))
        return np.array([reading.logits for reading in self._model.read(list(map(sentences, texts)))])


def _load(version: Version | None) -> Trained | None:
    if not version:
        return None
    with transaction() as db:
        weights = load(get_file(db, version.id, WEIGHTS))
    return Trained(version.id, version.details, weights)


served = Served("sentiment", _load)


@dataclass(frozen=True)
class Scored:
    scores: Matrix
    models: list[str]


def score(
    texts: Sequence[str],
    trained: Trained | None,
    embed: Embed = embed_afresh,
    verdicts: Mapping[str, Verdict] | None = None,
) -> Scored:
    """A trained model takes the languages that it was trained on, and the shipped one the rest.

    `verdicts` are those that the shipped model has already given, by text.
    """
    scores, verdicts = np.zeros((len(texts), 3)), dict(verdicts or {})
    theirs = np.array([bool(trained and trained.can_read(text, verdicts.get(text))) for text in texts], bool)
    if trained and theirs.any():
        scores[theirs] = trained.calibration(trained.logits(list(compress(texts, theirs)), embed))
    if rest := list(compress(texts, ~theirs)):
        new = [text for text in dict.fromkeys(rest) if text not in verdicts]
        verdicts |= zip(new, shipped().judge(new), strict=True)
        scores[~theirs] = [verdicts[text].scores for text in rest]
    return Scored(scores, [trained.name if trained and taken else shipped_name() for taken in theirs])
