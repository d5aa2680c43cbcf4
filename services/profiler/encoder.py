"""CLIP: pictures and words as unit vectors in one space."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from open_clip import CLIP
from open_clip.modified_resnet import ModifiedResNet
from safetensors.torch import load_file
from tokenizers import Tokenizer

from ..common.arrays import Matrix
from ..common.hub import HubModel
from ..common.runtime import Runtime, unit_rows, within_memory
from .fused_resnet import fuse_resnet
from .pictures import Pixels


class ClipEncoder:
    """Each tower is prepared on first use; until then its weights are only mapped from disk."""

    def __init__(self, source: HubModel, runtime: Runtime) -> None:
        self.runtime = runtime
        self._source = source
        self._config = json.loads(source.path("open_clip_config.json").read_bytes())

    def _clip(self) -> Any:
        with torch.device("meta"):
            clip = CLIP(**self._config["model_cfg"])
        clip.load_state_dict(load_file(self._source.path("open_clip_model.safetensors")), assign=True)
        return clip.eval().requires_grad_(False)

    @cached_property
    def _picture_tower(self) -> torch.nn.Module:
        tower, dtype = self._clip().visual, self.runtime.dtype
        tower = fuse_resnet(tower, dtype) if isinstance(tower, ModifiedResNet) else tower.to(dtype)
        moved: torch.nn.Module = tower.to(self.runtime.device)
        return moved

    @cached_property
    def _text_tower(self) -> Any:
        clip = self._clip()
        del clip.visual, clip.attn_mask
        return clip.to(self.runtime.device, self.runtime.dtype)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer: Tokenizer = Tokenizer.from_file(str(self._source.path("tokenizer.json")))
        tokenizer.enable_truncation(self._config["model_cfg"]["text_cfg"]["context_length"])
        return tokenizer

    def whole_words(self) -> list[str]:
        """The words and word endings that have a token of their own."""
        return [token.removesuffix("</w>") for token in self._tokenizer.get_vocab() if token.endswith("</w>")]

    def pictures(self, pixels: Pixels) -> Matrix:
        tower, device = self._picture_tower, self.runtime.device
        mean, spread = (
            255 * torch.tensor(self._config["preprocess_cfg"][key], device=device) for key in ("mean", "std")
        )

        @torch.inference_mode()
        def encode(batch: torch.Tensor) -> Matrix:
            standard = batch.to(device).float().sub_(mean).div_(spread).to(self.runtime.dtype)
            return unit_rows(tower(standard.permute(0, 3, 1, 2)))

        # On a CPU, larger batches fall out of its cache and run slower.
        return within_memory(torch.tensor(pixels), 8 if device.type == "cpu" else 64, encode)

    def texts(self, texts: Sequence[str]) -> Matrix:
        tower = self._text_tower

        def forward(ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
            # open_clip pads every text to 77 tokens. Attention is causal, so padding changes nothing.
            ids = ids[:, : len(tower.positional_embedding)]
            x = tower.token_embedding(ids) + tower.positional_embedding[: ids.shape[1]]
            causal = x.new_full((ids.shape[1], ids.shape[1]), -torch.inf).triu(1)
            last = tower.transformer(x, attn_mask=causal)[torch.arange(len(ids)), lengths - 1]
            vectors: torch.Tensor = tower.ln_final(last) @ tower.text_projection
            return vectors

        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        return self.runtime.encode_tokens(tokens, forward)
