"""CLIP's text tower rearranged for inference. open_clip's own pads every text to 77 tokens."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..common.runtime import Runtime
from ..common.transformer import Dense, attend, filled_up, harden, laid_end_to_end, layer_norm

Weights = Mapping[str, Tensor]
_QUICK = 1.702
"""OpenAI's GELU is x · sigmoid(1.702 x): a swish, with the factor moved into the weights around it."""


class TextTower:
    """`tables` are kept as they are given, so rows of a mapped file are read only as they are used."""

    def __init__(
        self, weights: Weights, tables: Weights, config: Mapping[str, Any], runtime: Runtime
    ) -> None:
        self._runtime = runtime
        self._words, self._positions, self._projection = (
            tables[name].to(runtime.device, torch.float32)
            for name in ("token_embedding.weight", "positional_embedding", "text_projection")
        )
        self._norm = _norm(weights, "ln_final").to(runtime.device)
        self._blocks = []
        for at in range(config["text_cfg"]["layers"]):
            self._blocks.append(_Block(weights, f"transformer.resblocks.{at}", config))
            harden(self._blocks[-1], runtime)

    def __call__(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """A row for each text: that of its last token, which has seen them all."""
        lengths = [len(text) for text in texts]
        ids, positions = laid_end_to_end(texts, self._runtime.device)
        states = filled_up((self._words[ids] + self._positions[positions]).to(self._runtime.dtype))
        for block in self._blocks[:-1]:
            states = block(states, lengths)
        ends = filled_up(torch.tensor(lengths, device=ids.device).cumsum(0)[:, None] - 1)[:, 0]
        last = self._blocks[-1](states, lengths, ends)[: len(texts)]
        vectors: Tensor = self._norm(last.float()) @ self._projection
        return vectors


def _pair(weights: Weights, prefix: str) -> tuple[Tensor, Tensor]:
    return weights[f"{prefix}weight"].float(), weights[f"{prefix}bias"].float().clone()


def _norm(weights: Weights, name: str) -> nn.LayerNorm:
    return layer_norm(*_pair(weights, f"{name}."), 1e-5)


class _Block(nn.Module):
    def __init__(self, weights: Weights, name: str, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.heads: int = config["text_cfg"].get("heads", 8)
        self.first_norm, self.second_norm = _norm(weights, f"{name}.ln_1"), _norm(weights, f"{name}.ln_2")
        self.qkv = Dense(*_pair(weights, f"{name}.attn.in_proj_"))
        self.mix = Dense(*_pair(weights, f"{name}.attn.out_proj."))
        up, down = _pair(weights, f"{name}.mlp.c_fc."), _pair(weights, f"{name}.mlp.c_proj.")
        if config.get("quick_gelu"):
            self.up = Dense(up[0] * _QUICK, up[1] * _QUICK, then="swish")
            self.down = Dense(down[0] / _QUICK, down[1])
        else:
            self.up, self.down = Dense(*up, then="gelu"), Dense(*down)

    def forward(self, states: Tensor, lengths: Sequence[int], wanted: Tensor | slice = slice(None)) -> Tensor:
        mixed = attend(self.qkv(self.first_norm(states)), lengths, self.heads, causal=True)
        states = self.mix(mixed[wanted], plus=states[wanted])
        rows: Tensor = self.down(self.up(self.second_norm(states)), plus=states)
        return rows
