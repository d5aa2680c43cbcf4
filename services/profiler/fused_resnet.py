"""CLIP's ResNet rearranged for inference. It computes what open_clip's does, in fewer passes."""

from collections.abc import Mapping
from functools import cache
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..common.runtime import has_onednn

Weights = Mapping[str, Tensor]
_HEAD_WIDTH = 64


class Convolution(nn.Module):
    """A convolution with its batch norm folded in, and the sum and ReLU that follow it."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor, stride: int = 1) -> None:
        super().__init__()
        self.register_buffer("weight", weight.contiguous(memory_format=torch.channels_last))
        self.register_buffer("bias", bias)
        self.stride, self.padding = [stride] * 2, [weight.shape[-1] // 2] * 2

    def forward(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        x = x.to(self.weight.dtype)
        if not (x.is_cpu and has_onednn()):
            y = functional.conv2d(x, self.weight, self.bias, self.stride, self.padding)
            return (y if shortcut is None else y.add_(shortcut)).relu_()
        # oneDNN applies the sum and the ReLU while each tile is still in cache. These are the
        # kernels that torch.compile would pick, without its compiler or its minute of start-up.
        kernels, geometry = torch.ops.mkldnn, (self.padding, self.stride, [1, 1], 1)
        if not (weight := self.weight).is_mkldnn:  # Else oneDNN would lay it out anew at every call.
            self.weight = kernels._reorder_convolution_weight(weight, *geometry, [7, *x.shape[1:]])
        operands = (x, self.weight, self.bias, *geometry)
        if shortcut is None:
            y = kernels._convolution_pointwise(*operands, "relu", [], "")
        else:
            y = kernels._convolution_pointwise_.binary(shortcut, *operands, "add", 1.0, "relu", [], "")
        return cast(Tensor, y)


class Halving(nn.Module):
    """The mean of each two by two."""

    def forward(self, x: Tensor) -> Tensor:
        if x.is_floating_point():
            return functional.avg_pool2d(x, 2)
        # torch pools no bytes, but a convolution of each channel with ones does the same.
        operands = (x, 1.0, 0, *_ones(x.shape[1]), None, [2, 2], [0, 0], [1, 1], x.shape[1])
        return cast(Tensor, torch.ops.onednn.qconv_pointwise(*operands, 1.0, 0, None, "none", [], ""))


@cache
def _ones(channels: int) -> tuple[Tensor, Tensor, Tensor]:
    ones, quarter = torch.ones(channels, 1, 2, 2, dtype=torch.int8), torch.full([channels], 0.25)
    packed = torch.ops.onednn.qconv_prepack(ones, quarter, 1.0, 0, [2, 2], [0, 0], [1, 1], channels)
    return packed, quarter, torch.zeros(channels, dtype=torch.long)


class Bottleneck(nn.Module):
    """Where the shortcut has a convolution of its own, `widen` does both, on their inputs side by side."""

    def __init__(self, weights: Weights, name: str, halves: bool) -> None:
        super().__init__()
        parts = [_folded(weights, f"{name}.conv{n}", f"{name}.bn{n}") for n in (1, 2, 3)]
        self.projects = f"{name}.downsample.0.weight" in weights
        if self.projects:
            weight, bias = _folded(weights, f"{name}.downsample.0", f"{name}.downsample.1")
            parts[2] = torch.cat([parts[2][0], weight], dim=1), parts[2][1] + bias
        self.narrow, self.look, self.widen = (Convolution(*part) for part in parts)
        self.pool = Halving() if halves else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y = self.look(self.narrow(x))
        if self.projects:
            return cast(Tensor, self.widen(torch.cat([self.pool(y), self.pool(x)], dim=1)))
        return cast(Tensor, self.widen(y, x))


class AttentionPool(nn.Module):
    """Only the mean token's output is used, so only its query is computed.

    With one query, the key and value projections can be applied to it and to the attended sum,
    rather than to each of the fifty tokens. The key's bias shifts every score alike and drops out.
    """

    def __init__(self, weights: Weights, device: torch.device) -> None:
        super().__init__()
        self._weights = {name: value.to(device, torch.float32) for name, value in weights.items()}

    def forward(self, x: Tensor) -> Tensor:
        own, by_head = self._weights, (-1, _HEAD_WIDTH)
        tokens = x.flatten(2).mT.float()
        tokens = torch.cat([tokens.mean(dim=1, keepdim=True), tokens], dim=1) + own["positional_embedding"]
        query = functional.linear(tokens[:, 0], own["q_proj.weight"], own["q_proj.bias"]).unflatten(
            1, by_head
        )
        keys, values = (own[f"{part}_proj.weight"].unflatten(0, by_head) for part in "kv")
        scores = torch.einsum("nhd,hdc->nhc", query, keys) @ tokens.mT * _HEAD_WIDTH**-0.5
        attended = functional.softmax(scores, dim=-1) @ tokens
        pooled = torch.einsum("nhc,hdc->nhd", attended, values).flatten(1) + own["v_proj.bias"]
        return functional.linear(pooled, own["c_proj.weight"], own["c_proj.bias"])


def _folded(weights: Weights, conv: str, norm: str) -> tuple[Tensor, Tensor]:
    gain = weights[f"{norm}.weight"].float() / (weights[f"{norm}.running_var"].float() + 1e-5).sqrt()
    bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
    return weights[f"{conv}.weight"] * gain[:, None, None, None], bias


def fused_trunk(weights: Weights, depths: list[int]) -> nn.Sequential:
    """All but the attention pool, in fp32. `depths` gives the number of blocks in each stage."""
    stem = [Convolution(*_folded(weights, f"conv{n}", f"bn{n}"), 2 if n == 1 else 1) for n in (1, 2, 3)]
    blocks = [
        Bottleneck(weights, f"layer{stage}.{at}", halves=stage > 1 and at == 0)
        for stage, depth in enumerate(depths, 1)
        for at in range(depth)
    ]
    return nn.Sequential(*stem, Halving(), *blocks)
