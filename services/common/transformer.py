"""The parts of a transformer that reads windows of tokens laid end to end, one row for each token.

No window is padded to another's length or sees it, so a text's numbers do not depend on its batch.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from .runtime import Runtime, has_onednn

Activation = Literal["none", "gelu", "swish"]
_ACTIVATIONS = {"none": nn.Identity(), "gelu": nn.GELU(), "swish": nn.SiLU()}
_SHORT = 48
"""Up to this length the fused attention kernel is the faster; on a CPU, two plain products beat it above."""
_GRAIN = 16
"""Sizes are rounded up to this, since the CPU back end compiles and keeps a kernel for each shape."""
_WIDEST_SUM = 2.0**100


class Dense(nn.Linear):
    """A linear layer with given weights, and the activation or the sum that follows it."""

    def __init__(self, weight: Tensor, bias: Tensor, then: Activation = "none") -> None:
        super().__init__(weight.shape[1], len(weight), device="meta")
        self.weight, self.bias, self._then = nn.Parameter(weight), nn.Parameter(bias), then
        self._packed: Tensor | None = None

    def pack(self) -> None:
        """Into oneDNN's own layout, which it would otherwise rebuild on every call."""
        self._packed = torch.ops.mkldnn._reorder_linear_weight(self.weight.detach(), 1024)
        del self.weight

    def forward(self, rows: Tensor, plus: Tensor | None = None) -> Tensor:
        if self._packed is None:
            product = _ACTIVATIONS[self._then](super().forward(rows))
            return cast(Tensor, product if plus is None else product + plus)
        fused = torch.ops.mkldnn._linear_pointwise
        if plus is None:
            return cast(Tensor, fused(rows, self._packed, self.bias, self._then, [], "none"))
        return cast(Tensor, fused.binary(rows, plus, self._packed, self.bias, "add"))


def layer_norm(weight: Tensor, bias: Tensor, epsilon: float) -> nn.LayerNorm:
    norm = nn.LayerNorm(len(weight), epsilon, device="meta")
    # Copies, since the smallest part of a mapped file keeps all that was read of it in memory.
    norm.weight, norm.bias = nn.Parameter(weight.clone()), nn.Parameter(bias.clone())
    return norm


def harden(block: nn.Module, runtime: Runtime) -> None:
    """Freeze its weights in their fastest form. It cannot be trained or saved afterwards."""
    block.requires_grad_(False).to(runtime.device, runtime.dtype)
    if runtime.device.type == "cpu" and has_onednn():
        for layer in block.modules():
            if isinstance(layer, Dense):
                layer.pack()


def laid_end_to_end(windows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Each token's id, and its position in its window."""
    ids = [*window for window in windows]
    positions = [*range(len(window)) for window in windows]
    return torch.tensor(ids, device=device), torch.tensor(positions, device=device)


def filled_up(rows: Tensor) -> Tensor:
    return functional.pad(rows, (0, 0, 0, -len(rows) % _GRAIN))


def attend(qkv: Tensor, lengths: Sequence[int], heads: int, causal: bool = False) -> Tensor:
    """Attention within each window. Rows after the last window are filler."""
    runs = [(len(list(run)), length) for length, run in groupby(lengths)]
    *parts, filler = qkv.split([*(count * length for count, length in runs), len(qkv) - sum(lengths)])
    mixed = []
    for part, (count, length) in zip(parts, runs, strict=True):
        stacked = part.view(count, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
        plain = length > _SHORT and qkv.is_cpu and qkv.dtype == torch.bfloat16
        if not plain or (rows := _by_plain_products(stacked, causal)) is None:
            query, key, value = stacked
            rows = functional.scaled_dot_product_attention(query, key, value, is_causal=causal)
        mixed.append(rows.transpose(1, 2).flatten(0, 1))
    return torch.cat([*mixed, filler[:, : qkv.shape[1] // 3].unflatten(1, (heads, -1))]).flatten(1)


def _by_plain_products(stacked: Tensor, causal: bool) -> Tensor | None:
    """Softmax in one pass, without first taking off the largest score. None where that overflows."""
    *leading, length, width = stacked.shape
    padded = stacked.new_zeros(*leading, length + -length % _GRAIN, width)
    padded[..., :length, :] = stacked
    query, key, value = padded
    weights = (query * (math.log2(math.e) / math.sqrt(width)) @ key.mT).exp2_()
    sums = (weights.tril_() if causal else weights)[..., :length, :length].sum(-1, keepdim=True)
    least, most = map(float, sums.detach().aminmax())
    return (
        (weights @ value)[..., :length, :] / sums if 1 / _WIDEST_SUM < least <= most < _WIDEST_SUM else None
    )
