"""The ResNet's trunk in bytes, which a CPU with VNNI multiplies twice as fast as bf16.

Each channel counts in steps of its own size. `int8_fitting` chooses those, and how each weight is rounded.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from .fused_resnet import Convolution

SHIPPED = Path(__file__).with_name("int8.npz")
"""Fitted for the default encoder at its pinned revision."""


@dataclass(frozen=True)
class Rounding:
    """How one convolution is put into bytes."""

    input_steps: Tensor
    output_steps: Tensor
    weight_steps: Tensor
    nudges: Tensor
    """How many steps each weight lies from its nearest. These compress far better than the weights would."""
    bias: Tensor


def in_steps(weight: Tensor, input_steps: Tensor, weight_steps: Tensor) -> Tensor:
    return weight * input_steps[:, None, None] / weight_steps[:, None, None, None]


def save_roundings(roundings: Mapping[str, Rounding], path: Path) -> None:
    arrays = {f"{name}/{part}": x.numpy() for name, one in roundings.items() for part, x in vars(one).items()}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load_roundings(path: Path = SHIPPED) -> dict[str, Rounding]:
    with np.load(path) as saved:
        return {
            name: Rounding(*(torch.from_numpy(saved[f"{name}/{part.name}"]) for part in fields(Rounding)))
            for name in dict.fromkeys(key.partition("/")[0] for key in saved)
        }


class _ByteConvolution(nn.Module):
    def __init__(self, exact: Convolution, rounding: Rounding) -> None:
        super().__init__()
        nearest = in_steps(exact.weight, rounding.input_steps, rounding.weight_steps).round_()
        weight = nearest.add_(rounding.nudges).clamp_(-127, 127).to(torch.int8).contiguous()
        scales, bias = rounding.weight_steps / rounding.output_steps, rounding.bias / rounding.output_steps
        self._geometry = (exact.stride, exact.padding, [1, 1], 1)
        self._weight = weight, scales, torch.zeros(len(scales), dtype=torch.long)
        self._bias = bias

    def forward(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        kernels, (weight, scales, zeros) = torch.ops.onednn, self._weight
        if not weight.is_mkldnn:  # Its best layout depends on the size of what it reads.
            packed = kernels.qconv_prepack(weight, scales, 1.0, 0, *self._geometry, [7, *x.shape[1:]])
            self._weight = packed, scales, zeros
        operands, rest = (x, 1.0, 0, *self._weight), (self._bias, *self._geometry, 1.0, 0, None)
        if shortcut is None:
            return cast(Tensor, kernels.qconv_pointwise(*operands, *rest, "relu", [], ""))
        y = kernels.qconv2d_pointwise.binary(*operands, shortcut, *rest, 1.0, 0, "sum", 1.0, "relu", [], "")
        return cast(Tensor, y)


class _IntoBytes(nn.Module):
    def __init__(self, steps: Tensor) -> None:
        super().__init__()
        self._scales = 1 / steps[:, None, None]

    def forward(self, x: Tensor) -> Tensor:
        return x.mul_(self._scales).round_().clamp_(max=255).to(torch.uint8)


class _OutOfBytes(nn.Module):
    def __init__(self, steps: Tensor) -> None:
        super().__init__()
        self._steps = steps[:, None, None]

    def forward(self, x: Tensor) -> Tensor:
        return x.to(self._steps.dtype).mul_(self._steps)


def in_bytes(trunk: nn.Sequential, roundings: Mapping[str, Rounding], dtype: torch.dtype) -> nn.Sequential:
    """`roundings` cover a run of the trunk's layers. Those after it run in `dtype`.

    Those before it stay in fp32: bf16 there would move a picture's vector as much as all the bytes do.
    """
    for name, rounding in roundings.items():
        trunk.set_submodule(name, _ByteConvolution(cast(Convolution, trunk.get_submodule(name)), rounding))
    first, *_, last = roundings
    start, end = int(first.partition(".")[0]), int(last.partition(".")[0]) + 1
    return nn.Sequential(
        *trunk[:start],
        _IntoBytes(roundings[first].input_steps),
        *trunk[start:end],
        _OutOfBytes(roundings[last].output_steps.to(dtype)),
        *trunk[end:].to(dtype),
    )
