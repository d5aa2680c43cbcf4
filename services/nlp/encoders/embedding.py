"""A text's vector: the mean of its tokens' vectors, scaled to length one."""

from collections.abc import Sequence

import numpy as np
import torch

from ...common.arrays import Matrix, unit
from ...common.runtime import Runtime
from .backbone import Backbone


class Encoder:
    def __init__(self, backbone: Backbone, runtime: Runtime) -> None:
        self.backbone, self.runtime = backbone.for_serving(runtime), runtime

    def encode(self, texts: Sequence[str], whole: bool = True) -> Matrix:
        """A long text is read a window at a time; without `whole`, only its opening is."""
        distinct = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        room = self.backbone.window - 2
        windows = [
            (self.backbone.framed(tokens[start : start + room]), at)
            for at, tokens in enumerate(self.backbone.tokens(list(distinct)))
            for start in range(0, max(len(tokens), 1) if whole else 1, room)
        ]
        windows.sort(key=lambda window: -len(window[0]))  # Equal lengths attend together.
        sizes = [len(tokens) for tokens, _ in windows]

        def summed(batch: slice) -> Matrix:
            states = self.backbone([tokens for tokens, _ in windows[batch]]).split(sizes[batch])
            return torch.stack([rows.sum(0) for rows in states]).cpu().numpy()

        sums = np.zeros((len(distinct), self.backbone.width), np.float32)
        if totals := self.runtime.run(summed, self.runtime.batches(sizes)):
            np.add.at(sums, [at for _, at in windows], np.concatenate(totals))
        return unit(sums)[[distinct[text] for text in texts]]
