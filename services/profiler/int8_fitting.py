"""Choosing how the ResNet is put into bytes, from what it computes on some photos. It needs no labels.

Rounding each weight to its nearest step moves a picture's vector far more than bf16 does. So each
weight's error is made up for by those not yet rounded, as in GPTQ (Frantar et al.), and by the bias.

`python -m roamkin.profiler.int8_fitting FOLDER` rewrites the shipped file from the JPEGs under a folder.
"""

import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ..common.runtime import Runtime
from .encoder import ClipEncoder
from .fused_resnet import Bottleneck, Convolution
from .int8_resnet import SHIPPED, Rounding, in_steps, save_roundings
from .models import DEFAULT_ENCODER, clip_model
from .pictures import SIDE, Pixels, read_picture

START, END = 5, 17
"""The run of the trunk's layers. Rounding upsets those before it, and rare sights overflow those after it."""
PICTURES = 256
HEADROOM = 1.2
"""A channel's range, against the most that it reached. Other pictures go further."""
LEAST_RANGE = 0.5
"""Against the median channel's. One that was quiet in these photos may be what another picture shows."""
DAMPING = 0.02
_PATCHES = 100
"""Of each picture, for each layer."""
_BLOCK = 128


class Observed:
    """The moments of the patches that a convolution read, and the most that each of its channels gave."""

    def __init__(self, layer: Convolution) -> None:
        size = layer.weight[0].numel()
        self.count, self.sums, self.products = 0, torch.zeros(size), torch.zeros(size, size)
        self.tops = torch.zeros(len(layer.weight))
        self._random = torch.Generator().manual_seed(0)

    def __call__(self, layer: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        side = layer.weight.shape[-1]
        patches = pad(inputs[0], [side // 2] * 4).unfold(2, side, 1).unfold(3, side, 1)
        height, width = patches.shape[2:4]
        drawn = torch.randperm(height * width, generator=self._random)[:_PATCHES]
        rows = patches.permute(0, 2, 3, 1, 4, 5)[:, drawn // width, drawn % width].flatten(2).flatten(0, 1)
        self.count += len(rows)
        self.sums += rows.sum(0)
        self.products.addmm_(rows.T, rows)
        self.tops = self.tops.maximum(output.amax((0, 2, 3)))


@torch.inference_mode()
def observe(trunk: nn.Sequential, batches: Iterable[Tensor]) -> dict[str, Observed]:
    """By each layer's name. It uses the trunk up, as running it packs its weights."""
    seen = {}
    for name, layer in trunk[START - 1 : END].named_modules():
        if isinstance(layer, Convolution):
            seen[name] = Observed(layer)
            layer.register_forward_hook(seen[name])
    for batch in batches:
        trunk[:END](batch)
    return seen


def compensated(weights: Tensor, moments: Tensor) -> Tensor:
    """Whole numbers near `weights`, whose products with inputs of those second moments err least."""
    order = moments.diagonal().argsort(descending=True)
    damped = moments[order][:, order] + DAMPING * moments.diagonal().mean() * torch.eye(len(order))
    spread = torch.linalg.cholesky(torch.cholesky_inverse(torch.linalg.cholesky(damped)), upper=True)
    columns = weights.T[order]
    for start in range(0, len(order), _BLOCK):
        end, errors = start + _BLOCK, []
        for at in range(start, min(end, len(order))):
            whole = columns[at].round().clamp(-127, 127)
            errors.append((columns[at] - whole) / spread[at, at])
            columns[at] = whole
            columns[at + 1 : end].addr_(spread[at, at + 1 : end], errors[-1], alpha=-1)
        columns[end:] -= spread[start:end, end:].T @ torch.stack(errors)
    return columns[order.argsort()].T


def _steps(tops: Tensor) -> Tensor:
    return HEADROOM * tops.clamp_min(LEAST_RANGE * tops[tops > 0].median()) / 255


def _rounding(layer: Convolution, seen: Observed, input_steps: Tensor, output_steps: Tensor) -> Rounding:
    largest = (layer.weight * input_steps[:, None, None]).abs().amax((1, 2, 3))
    weight_steps = largest.clamp_min(1e-12) / 127
    exact = in_steps(layer.weight, input_steps, weight_steps).flatten(1)
    steps = input_steps.repeat_interleave(exact.shape[1] // len(input_steps))
    whole = compensated(exact, seen.products / seen.count / steps.outer(steps))
    bias = layer.bias + weight_steps * ((exact - whole) @ (seen.sums / seen.count / steps))
    nudges = (whole - exact.round()).clamp(-127, 127).to(torch.int8).reshape(layer.weight.shape)
    return Rounding(input_steps, output_steps, weight_steps, nudges, bias)


@torch.inference_mode()
def fit_roundings(trunk: nn.Sequential, observed: dict[str, Observed]) -> dict[str, Rounding]:
    names, roundings = {layer: name for name, layer in trunk.named_modules()}, {}
    seen = {trunk.get_submodule(name): one for name, one in observed.items()}
    blocks = [block for block in trunk[START - 1 : END] if isinstance(block, Bottleneck)]

    def stage_steps(block: Bottleneck) -> Tensor:
        """A stage's blocks add to one another's bytes, so they count in the same steps."""
        stage = [seen[one.widen].tops for one in blocks if len(one.widen.bias) == len(block.widen.bias)]
        return _steps(torch.stack(stage).amax(0))

    def fit(layer: Convolution, input_steps: Tensor, output_steps: Tensor | None = None) -> Tensor:
        steps = _steps(seen[layer].tops) if output_steps is None else output_steps
        roundings[names[layer]] = _rounding(layer, seen[layer], input_steps, steps)
        return steps

    steps = stage_steps(blocks[0])
    for block in blocks[1:]:
        inner = fit(block.look, fit(block.narrow, steps))
        steps = fit(block.widen, torch.cat([inner, steps]) if block.projects else inner, stage_steps(block))
    return roundings


def _varied(paths: Sequence[Path]) -> Iterator[Pixels]:
    """Each photo, and some of them harsher or finer, as screenshots and large photos are."""
    for turn, some in enumerate(batched(paths, 4)):
        batch = []
        for path in some:
            with path.open("rb") as file:
                batch.append(read_picture(path.name, file))
        if turn % 4 == 0:
            batch.append(np.where(batch[0] > batch[0].mean(), 255, 0).astype(np.uint8))
            batch.append(np.tile(batch[1][::2, ::2], (2, 2, 1)))
            batch.append(np.pad(batch[2][: SIDE // 2], [(SIDE // 4,), (0,), (0,)], constant_values=255))
        yield np.stack(batch)


def refit(folder: Path) -> None:
    if len(paths := sorted(folder.rglob("*.jp*g"))) < PICTURES:
        sys.exit(f"{folder} holds {len(paths)} JPEGs; fitting needs {PICTURES} or more.")
    source = clip_model(DEFAULT_ENCODER)
    source.download()
    encoder = ClipEncoder(source, Runtime(torch.device("cpu"), torch.float32))
    batches = _varied(random.Random(0).sample(paths, PICTURES))
    seen = observe(encoder.exact_trunk(), map(encoder.standardised, batches))
    save_roundings(fit_roundings(encoder.exact_trunk(), seen), SHIPPED)


if __name__ == "__main__":
    refit(Path(sys.argv[1]))
