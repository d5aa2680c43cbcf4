"""Running a fitted network over texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import torch

from ...common.arrays import Matrix, Vector
from ...common.runtime import Runtime
from ..encoders.backbone import Backbone
from .fitting import restore
from .network import Network, Passage, class_logits


@dataclass(frozen=True)
class Reading:
    logits: Vector
    """Of the three classes, uncalibrated."""
    mentioned: Matrix
    """The chance that each sentence judges each aspect."""
    polarity: Matrix
    """Sentences × aspects × the chance of each class."""


class Reader:
    def __init__(self, encoder: Path, changes: Mapping[str, torch.Tensor], runtime: Runtime) -> None:
        self._network, self._runtime = Network(Backbone(encoder)), runtime
        restore(self._network, changes)
        self._network.backbone.for_serving(runtime)
        self._network.to(runtime.device)

    def read(self, texts: Sequence[Sequence[str]]) -> list[Reading]:
        """From each text's sentences."""
        passages = self._network.passages(texts)
        batches = self._runtime.batches([len(passage.sentence_of) for passage in passages])
        return list(chain(*self._runtime.run(lambda batch: self._read(passages[batch]), batches)))

    def _read(self, passages: Sequence[Passage]) -> list[Reading]:
        windows = [*passage.windows for passage in passages]
        parts = self._runtime.batches(
            [len(window) for window in windows], shared=False
        )  # A text may be huge.
        states = torch.cat([self._network.backbone(windows[part]) for part in parts])
        logits = self._network.judge(passages, states)
        counts = [passage.sentences for passage in passages]
        rows = (
            class_logits(logits.stars).cpu(),
            logits.mentioned.sigmoid().cpu().split(counts),
            logits.polarity.softmax(2).cpu().split(counts),
        )
        return [Reading(*(part.numpy() for part in row)) for row in zip(*rows, strict=True)]
