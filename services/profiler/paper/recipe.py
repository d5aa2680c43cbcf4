"""Fine-tuning the classifiers, one after another."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...common.descent import descend
from ...common.progress import Progress
from ...common.runtime import Runtime
from ..pictures import Pixels
from .classifiers import packed, pretrained, standardised

PER_CLASS = 16
"""Pictures of each class in a batch."""
BLOCK_RATE, OUTPUT_RATE = 2e-4, 2e-3
CACHE_BYTES = 2**30


class Recipe:
    def __init__(
        self, picture: Callable[[int], Pixels], tuned_blocks: int, epochs: float, runtime: Runtime
    ) -> None:
        self._picture, self._tuned_blocks, self._epochs = picture, tuned_blocks, epochs
        self._runtime = runtime
        self._trunk, _ = pretrained(tuned_blocks, runtime)
        self._cache: dict[int, Tensor] = {}

    def trunk(self) -> bytes:
        return packed(self._trunk)

    def fine_tune(
        self, positive: NDArray[np.bool_], negative: NDArray[np.bool_], progress: Progress
    ) -> bytes:
        """One factor's classifier, from which pictures count for that factor and which against."""
        _, tail = pretrained(self._tuned_blocks, self._runtime)
        classes = (np.flatnonzero(negative), np.flatnonzero(positive))
        truth = torch.arange(2.0, device=self._runtime.device).repeat_interleave(PER_CLASS)

        def loss_at(step: int) -> Tensor:
            draw = np.random.default_rng(step)
            batch = [int(at) for one in classes for at in draw.choice(one, PER_CLASS, len(one) < PER_CLASS)]
            return binary_cross_entropy_with_logits(tail(self._features(batch)).float()[:, 0], truth)

        *blocks, weights, bias = tail.parameters()
        groups = [{"params": [weights, bias], "lr": OUTPUT_RATE}, {"params": blocks, "lr": BLOCK_RATE}]
        steps = math.ceil(self._epochs * len(positive) / (2 * PER_CLASS))
        descend(tail, torch.optim.AdamW(groups, fused=True), loss_at, steps, self._runtime, progress)
        return packed(tail)

    def _features(self, batch: list[int]) -> Tensor:
        """What the trunk makes of some pictures. It never changes, so as much as fits is remembered."""
        known = {at: self._cache[at] for at in batch if at in self._cache}
        for at in set(batch) - known.keys():
            with self._runtime.autocast():
                known[at] = self._trunk(standardised(self._picture(at)[None], self._runtime))
            if len(self._cache) * known[at].nbytes < CACHE_BYTES:
                self._cache[at] = known[at]
        return torch.cat([known[at] for at in batch])
