"""CLIP: pictures and words as unit vectors in one space."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
lazy from open_clip import CLIP

from ..common.arrays import Matrix
from ..common.hub import HubModel
from ..common.runtime import Runtime, unit_rows
from .fused_resnet import AttentionPool, fused_trunk
from .int8_resnet import in_bytes, load_roundings
from .legibility import Legibility
from .models import DEFAULT_ENCODER, clip_model
from .pictures import Pixels
from .text_tower import TextTower


class ClipEncoder:
    """Each tower is prepared on first use."""

    def __init__(self, source: HubModel, runtime: Runtime) -> None:
        self.runtime = runtime
        self._source = source
        config = json.loads(source.path("open_clip_config.json").read_bytes())
        self._config, self._preparation = config["model_cfg"], config["preprocess_cfg"]

    def _weights(self, prefix: str = "") -> dict[str, Tensor]:
        """Mapped anew each time. What was read from a mapping leaves memory only with its last tensor."""
        stored = load_file(self._source.path("open_clip_model.safetensors"))
        return {name.removeprefix(prefix): value for name, value in stored.items() if name.startswith(prefix)}

    def exact_trunk(self) -> nn.Sequential:
        """A ResNet's convolutions, in fp32."""
        return fused_trunk(self._weights("visual."), self._config["vision_cfg"]["layers"])

    @cached_property
    def _picture_tower(self) -> nn.Module:
        device, dtype = self.runtime.device, self.runtime.dtype
        if not isinstance(self._config["vision_cfg"]["layers"], list):
            return _VisionTransformer(self._config, self._weights(), self.runtime)
        trunk = self.exact_trunk()
        if self.runtime.int8 and self._source.name == DEFAULT_ENCODER:
            trunk = in_bytes(trunk, load_roundings(), dtype)
        else:
            trunk.to(device, dtype)
        # The pool stays in fp32, since rounding would matter most there.
        return nn.Sequential(trunk, AttentionPool(self._weights("visual.attnpool."), device))

    @cached_property
    def _text_tower(self) -> TextTower:
        return TextTower(self._weights(), self._weights(), self._config, self.runtime)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer: Tokenizer = Tokenizer.from_file(str(self._source.path("tokenizer.json")))
        tokenizer.enable_truncation(self._config["text_cfg"]["context_length"])
        return tokenizer

    @cached_property
    def legibility(self) -> Legibility:
        """By the words and word endings that have a token of their own."""
        tokens = self._tokenizer.get_vocab()
        return Legibility(token.removesuffix("</w>") for token in tokens if token.endswith("</w>"))

    def standardised(self, pixels: Pixels) -> Tensor:
        """As the picture tower reads them."""
        # Whole rows, since torch is slow to spread three numbers over a picture.
        mean, spread = (
            255 * torch.tensor(self._preparation[key], device=self.runtime.device).repeat(pixels.shape[2], 1)
            for key in ("mean", "std")
        )
        return torch.tensor(pixels).to(mean.device).float().sub_(mean).div_(spread).permute(0, 3, 1, 2)

    def pictures(self, pixels: Pixels) -> Matrix:
        tower = self._picture_tower
        size = 8 if self.runtime.device.type == "cpu" else 64  # On a CPU, more fall out of its cache.
        starts = range(0, len(pixels), size)
        batches = [slice(start, min(start + size, len(pixels))) for start in starts]
        return np.concatenate(
            self.runtime.run(lambda batch: unit_rows(tower(self.standardised(pixels[batch]))), batches)
        )

    def texts(self, texts: Sequence[str]) -> Matrix:
        tower = self._text_tower
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        order = np.argsort([-len(text) for text in tokens], kind="stable")  # Equal lengths attend together.
        tokens = [tokens[at] for at in order]
        batches = self.runtime.batches([len(text) for text in tokens])
        vectors = self.runtime.run(lambda batch: unit_rows(tower(tokens[batch])), batches)
        return np.concatenate(vectors)[np.argsort(order)]


@lru_cache(maxsize=1)
def clip_encoder(name: str, runtime: Runtime) -> ClipEncoder:
    """New heads find its towers ready, and so hold no request up."""
    return ClipEncoder(clip_model(name), runtime)


class _VisionTransformer(nn.Module):
    """Through open_clip's own code, which takes seconds to import."""

    def __init__(self, config: dict[str, object], weights: dict[str, Tensor], runtime: Runtime) -> None:
        super().__init__()
        with torch.device("meta"):
            clip = CLIP(**config)
        clip.load_state_dict(weights, assign=True)
        self._tower, self._dtype = clip.visual.eval().to(runtime.device, runtime.dtype), runtime.dtype

    def forward(self, pictures: Tensor) -> Tensor:
        vectors: Tensor = self._tower(pictures.to(self._dtype))
        return vectors
