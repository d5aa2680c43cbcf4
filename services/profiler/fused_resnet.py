"""CLIP's ResNet rearranged for inference. It computes what open_clip's does, in fewer passes."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Convolution(nn.Module):
    """A convolution with its batch norm folded in, and the sum and ReLU that follow it."""

    def __init__(self, conv: nn.Conv2d, norm: nn.BatchNorm2d, relu: bool = True) -> None:
        super().__init__()
        self.conv = fuse_conv_bn_eval(conv, norm)
        self.relu = relu
        self.packed: Tensor | None = None

    def forward(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        conv = self.conv
        if x.is_cpu and x.dtype == torch.bfloat16:
            # oneDNN applies the sum and the ReLU while each tile is still in cache. These are the
            # kernels that torch.compile would pick, without its compiler or its minute of start-up.
            kernels = torch.ops.mkldnn
            geometry = (conv.padding, conv.stride, conv.dilation, conv.groups)
            if self.packed is None:  # Else oneDNN would lay the weights out anew at every call.
                self.packed = kernels._reorder_convolution_weight(conv.weight, *geometry, [7, *x.shape[1:]])
            operands = (x, self.packed, conv.bias, *geometry)
            if shortcut is None:
                y = kernels._convolution_pointwise(*operands, "relu" if self.relu else "none", [], "")
            else:
                y = kernels._convolution_pointwise_.binary(shortcut, *operands, "add", 1.0, "relu", [], "")
        else:
            y = conv(x) if shortcut is None else conv(x).add_(shortcut)
            y = y.relu_() if self.relu else y
        return cast(Tensor, y)


class Bottleneck(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        self.narrow = nn.Sequential(
            Convolution(block.conv1, block.bn1), Convolution(block.conv2, block.bn2), block.avgpool
        )
        self.widen = Convolution(block.conv3, block.bn3)
        self.shortcut: nn.Module = nn.Identity()
        if block.downsample:
            _, conv, norm = block.downsample
            self.shortcut = nn.Sequential(block.avgpool, Convolution(conv, norm, relu=False))

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.widen(self.narrow(x), self.shortcut(x))
        return y


class AttentionPool(nn.Module):
    """Only the mean token's output is used, so only its query is computed.

    With one query, the key and value projections can be applied to it and to the attended sum,
    rather than to each of the fifty tokens. The key's bias shifts every score alike and drops out.
    """

    def __init__(self, pool: Any) -> None:
        super().__init__()
        self.pool = pool

    def forward(self, x: Tensor) -> Tensor:
        pool, heads = self.pool, self.pool.num_heads
        tokens = x.flatten(2).mT.float()
        tokens = torch.cat([tokens.mean(dim=1, keepdim=True), tokens], dim=1) + pool.positional_embedding
        query = pool.q_proj(tokens[:, 0]).unflatten(1, (heads, -1))
        keys, values = (layer.weight.unflatten(0, (heads, -1)) for layer in (pool.k_proj, pool.v_proj))
        scores = torch.einsum("nhd,hdc->nhc", query, keys) @ tokens.mT * query.shape[-1] ** -0.5
        attended = functional.softmax(scores, dim=-1) @ tokens
        pooled = torch.einsum("nhc,hdc->nhd", attended, values).flatten(1) + pool.v_proj.bias
        y: Tensor = pool.c_proj(pooled)
        return y


def fuse_resnet(resnet: Any, dtype: torch.dtype) -> nn.Module:
    """The convolutions run in `dtype`; the pool, where rounding would matter most, stays in fp32."""
    stem = [Convolution(getattr(resnet, f"conv{n}"), getattr(resnet, f"bn{n}")) for n in (1, 2, 3)]
    blocks = [Bottleneck(block) for n in (1, 2, 3, 4) for block in getattr(resnet, f"layer{n}")]
    trunk = nn.Sequential(*stem, resnet.avgpool, *blocks)
    trunk.to(dtype=dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return nn.Sequential(trunk, AttentionPool(resnet.attnpool))
