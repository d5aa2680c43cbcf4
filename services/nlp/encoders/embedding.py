"""A text's vector: the mean of its tokens' vectors, scaled to length one."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch

from ...common.arrays import Matrix, unit
from ...common.runtime import Runtime
from .backbone import Backbone, batches


class Encoder:
    def __init__(self, backbone: Backbone, runtime: Runtime) -> None:
        self.backbone, self.runtime = backbone.for_serving(runtime), runtime

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], whole: bool = True) -> Matrix:
        """A long text is read in windows of equal length; without `whole`, only its opening is."""
        distinct = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        room = self.backbone.window - 2
        windows = [
            (self.backbone.framed(piece), at)
            for at, tokens in enumerate(self.backbone.tokens(list(distinct)))
            for piece in (_pieces(tokens, room) if whole else [tokens[:room]])
        ]
        windows.sort(key=lambda window: len(window[0]))
        sizes = [len(tokens) for tokens, _ in windows]
        sums = np.zeros((len(distinct), self.backbone.width), np.float32)
        for batch in batches(sizes, self.runtime):
            states = self.backbone([tokens for tokens, _ in windows[batch]]).split(sizes[batch])
            totals = torch.stack([rows.sum(0) for rows in states]).cpu().numpy()
            np.add.at(sums, [at for _, at in windows[batch]], totals)
        return unit(sums)[[distinct[text] for text in texts]]


def _pieces(tokens: list[int], room: int) -> list[list[int]]:
    count = max(-(-len(tokens) // room), 1)
    edges = [len(tokens) * number // count for number in range(count + 1)]
    return [tokens[start:end] for start, end in pairwise(edges)]
