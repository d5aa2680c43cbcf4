"""BERT, straight from its checkpoint: transformers takes seconds to import, and pads what it reads."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ...common.problems import Invalid
from ...common.runtime import Runtime
from ...common.transformer import Dense, attend, filled_up, harden, laid_end_to_end, layer_norm

Weights = Mapping[str, Tensor]
DEFAULTS: dict[str, Any] = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "vocab_size": 30522,
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "max_position_embeddings": 512,
    "layer_norm_eps": 1e-12,
    "hidden_dropout_prob": 0.1,
}
"""What a configuration may leave out, as those converted from Google's TensorFlow code do."""


class Bert(nn.Module):
    """Trained sentiment models are stored by its parameters' names, and unfinished ones by their order."""

    def __init__(self, folder: Path, config: Mapping[str, Any]) -> None:
        super().__init__()
        # The tables stay rows of a mapped file, which workers share. The blocks have a mapping of
        # their own, which goes once they are hardened.
        self.embeddings = _Embeddings(_read_weights(folder), config)
        weights = _read_weights(folder)
        self.blocks = nn.ModuleList(
            _Block(weights, f"encoder.layer.{at}", config) for at in range(config["num_hidden_layers"])
        )
        self._dtype = torch.float32

    def harden(self, runtime: Runtime) -> None:
        self._dtype = runtime.dtype
        for block in self.blocks:
            harden(block, runtime)

    def forward(self, windows: Sequence[Sequence[int]]) -> Tensor:
        lengths = [len(window) for window in windows]
        states: Tensor = filled_up(self.embeddings(windows).to(self._dtype))
        for block in self.blocks:
            states = block(states, lengths)
        return states[: sum(lengths)]


def _read_weights(folder: Path) -> Weights:
    if (file := folder / "model.safetensors").exists():
        stored = load_file(file)
    else:
        file = folder / "pytorch_model.bin"
        stored = torch.load(file, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(file))
    if (
        sum(value.numel() for value in stored.values()) > file.stat().st_size
    ):  # A pickle can repeat one number.
        raise Invalid(f"{file.name} describes more weights than it holds. Save them as model.safetensors.")
    return {
        re.sub(r"\.gamma$", ".weight", re.sub(r"\.beta$", ".bias", name.removeprefix("bert."))): value
        for name, value in stored.items()
    }


def _pair(weights: Weights, name: str) -> tuple[Tensor, Tensor]:
    # A checkpoint converted from TensorFlow holds its matrices transposed.
    return weights[f"{name}.weight"].float().contiguous(), weights[f"{name}.bias"].float().clone()


class _Embeddings(nn.Module):
    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.word_embeddings, self.position_embeddings, self.token_type_embeddings = (
            nn.Embedding.from_pretrained(
                weights[f"embeddings.{kind}_embeddings.weight"].float(), freeze=False
            )
            for kind in ("word", "position", "token_type")
        )
        self.LayerNorm = layer_norm(*_pair(weights, "embeddings.LayerNorm"), config["layer_norm_eps"])
        self.dropout = nn.Dropout(config["hidden_dropout_prob"])

    def forward(self, windows: Sequence[Sequence[int]]) -> Tensor:
        first_type = self.token_type_embeddings.weight[0]
        ids, positions = laid_end_to_end(windows, first_type.device)
        summed = self.word_embeddings(ids) + first_type + self.position_embeddings(positions)
        rows: Tensor = self.dropout(self.LayerNorm(summed))
        return rows


class _Block(nn.Module):
    def __init__(self, weights: Weights, name: str, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.heads: int = config["num_attention_heads"]
        epsilon = config["layer_norm_eps"]
        parts = [_pair(weights, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        self.qkv = Dense(torch.cat([weight for weight, _ in parts]), torch.cat([bias for _, bias in parts]))
        self.mix = Dense(*_pair(weights, f"{name}.attention.output.dense"))
        self.mix_norm = layer_norm(*_pair(weights, f"{name}.attention.output.LayerNorm"), epsilon)
        self.up = Dense(*_pair(weights, f"{name}.intermediate.dense"), then="gelu")
        self.down = Dense(*_pair(weights, f"{name}.output.dense"))
        self.norm = layer_norm(*_pair(weights, f"{name}.output.LayerNorm"), epsilon)

    def forward(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        states = self.mix_norm(self.mix(attend(self.qkv(states), lengths, self.heads), plus=states))
        normed: Tensor = self.norm(self.down(self.up(states), plus=states))
        return normed
