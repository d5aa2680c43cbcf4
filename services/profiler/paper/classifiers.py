"""Seven ResNet-50s, each a binary classifier whose class probability is one factor's score.

The layers that fine-tuning left alone are the same in all seven, so they are kept and run only once.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from safetensors.torch import load, load_file, save
from torch import Tensor, nn
from torchvision.models import resnet50

from ...common.arrays import Matrix
from ...common.factors import FACTORS
from ...common.hub import HubModel
from ...common.runtime import Runtime
from ..pictures import Pixels

RESNET = HubModel("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef", ("model.safetensors",))
TRUNK = "trunk"
BATCH = 8
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Layers(nn.Sequential):
    def train(self, mode: bool = True) -> Self:
        """Batch norm keeps ImageNet's statistics, which small balanced batches would only disturb."""
        return super().train(False)


def _cut(resnet: nn.Module, tuned_blocks: int) -> tuple[Layers, Layers]:
    *stem, one, two, three, four, pool, _ = resnet.children()
    blocks = [*stage.children() for stage in (one, two, three, four)]
    frozen = len(blocks) - tuned_blocks
    return Layers(*stem, *blocks[:frozen]), Layers(*blocks[frozen:], pool, nn.Flatten(), nn.Linear(2048, 1))


def _on(layers: Layers, runtime: Runtime) -> Layers:
    moved: Layers = layers.to(runtime.device, torch.float32, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return moved.eval()


def pretrained(tuned_blocks: int, runtime: Runtime) -> tuple[Layers, Layers]:
    """ImageNet's ResNet-50 as a frozen trunk, and a tail of its last blocks with one new output."""
    with torch.device("meta"):
        resnet = resnet50()
    resnet.load_state_dict(load_file(RESNET.path("model.safetensors")), assign=True)
    trunk, tail = _cut(resnet, tuned_blocks)
    for weights in tail[-1].parameters():
        nn.init.zeros_(weights)
    return _on(trunk, runtime).requires_grad_(False), _on(tail, runtime)


def file_name(part: str) -> str:
    return f"{part}.safetensors"


def packed(layers: Layers) -> bytes:
    """Weights as half floats. Batch norm's variances lie outside their range, and stay as they are."""
    state = layers.state_dict().items()
    return save({name: (value.half() if value.dim() > 1 else value).contiguous() for name, value in state})


def standardised(pixels: Pixels, runtime: Runtime) -> Tensor:
    mean, spread = (255 * torch.tensor(values, device=runtime.device) for values in (_MEAN, _SPREAD))
    return ((torch.tensor(pixels, device=runtime.device) - mean) / spread).permute(0, 3, 1, 2)


class Classifiers:
    def __init__(self, read: Callable[[str], bytes], tuned_blocks: int, runtime: Runtime) -> None:
        """`read` gives a file's content by its name."""

        def part(name: str) -> Layers:
            with torch.device("meta"):
                layers = _cut(resnet50(), tuned_blocks)[name != TRUNK]
            layers.load_state_dict(load(read(file_name(name))), assign=True)
            return _on(layers, runtime)

        self._runtime, self._trunk, self._tails = runtime, part(TRUNK), [part(name) for name in FACTORS]

    @torch.no_grad()
    def factors(self, pixels: Pixels) -> Matrix:
        rows = []
        with self._runtime.autocast():
            for start in range(0, len(pixels), BATCH):
                shared = self._trunk(standardised(pixels[start : start + BATCH], self._runtime))
                rows.append(torch.cat([tail(shared) for tail in self._tails], dim=1))
        return np.asarray(torch.cat(rows).float().sigmoid().cpu())
