"""Running a fitted network over texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from ...common.arrays import Matrix, Vector
from ...common.runtime import Runtime
from ..encoders.backbone import Backbone, batches
from .fitting import restore
from .network import Network, class_logits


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
        self._network.to(runtime.device).backbone.for_serving(runtime)

    @torch.inference_mode()
    def read(self, texts: Sequence[Sequence[str]]) -> list[Reading]:
        """From each text's sentences."""
        network, readings = self._network, []
        passages = network.passages(texts)
        for batch in batches([len(passage.sentence_of) for passage in passages], self._runtime):
            windows = [window for passage in passages[batch] for window in passage.windows]
            parts = batches([len(window) for window in windows], self._runtime)  # One text may be huge.
            logits = network.judge(
                passages[batch], torch.cat([network.backbone(windows[part]) for part in parts])
            )
            counts = [passage.sentences for passage in passages[batch]]
            rows = (
                class_logits(logits.stars).cpu(),
                logits.mentioned.sigmoid().cpu().split(counts),
                logits.polarity.softmax(2).cpu().split(counts),
            )
            readings += [Reading(*(part.numpy() for part in row)) for row in zip(*rows, strict=True)]
        return readings
