"""A transformer that reads windows of tokens laid end to end.

Nothing is padded and no window sees another, so no work is wasted and a text's numbers do not depend on
its batch.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import gelu, pad, scaled_dot_product_attention
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from ...common.runtime import Runtime
from .vetting import check_parameters, vetted_config

Window = Sequence[int]
LONGEST_WINDOW = 512
_SHORT = 48
"""Up to this length the fused attention kernel is the faster; on a CPU, two plain products beat it above."""


class Backbone(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        config = read_config(folder)
        self.tokenizer = read_tokenizer(folder)
        self._opening, self._closing = self.tokenizer.encode("").ids
        self.width: int = config.hidden_size
        self.window = _trained_length(folder, config)
        model = AutoModel.from_pretrained(
            folder, config=config, dtype=torch.float32, local_files_only=True, weights_only=True
        )
        is_bert = config.model_type == "bert" and config.hidden_act == "gelu"
        self.body: nn.Module = _Bert(model) if is_bert else _AnyEncoder(model)
        self.eval()

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [found.ids for found in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def framed(self, tokens: Sequence[int]) -> list[int]:
        return [self._opening, *tokens, self._closing]

    def for_serving(self, runtime: Runtime) -> Self:
        """Freeze the weights in their fastest form. It cannot be trained or saved afterwards."""
        self.requires_grad_(False).to(runtime.device)
        if isinstance(self.body, _Bert):
            self.body.harden(runtime)
        return self

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """One row for each token, in the order given."""
        states: Tensor = self.body(windows)
        return states.float()


def read_config(folder: Path) -> Any:
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    # Checkpoints converted from Google's TensorFlow code may not name their architecture.
    config = AutoConfig.for_model(**{"model_type": "bert", **vetted_config(folder)})
    check_parameters(config)
    return config


@lru_cache(maxsize=3)
def read_tokenizer(folder: Path) -> Tokenizer:
    if (whole := folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(whole))
    else:
        loaded: Any = AutoTokenizer.from_pretrained(folder, config=read_config(folder), local_files_only=True)
        tokenizer = loaded.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a review is text like any other.
    return tokenizer


def _trained_length(folder: Path, config: Any) -> int:
    sentence_config = folder / "sentence_bert_config.json"
    declared = sentence_config.exists() and json.loads(sentence_config.read_bytes()).get("max_seq_length")
    return int(min(declared or LONGEST_WINDOW, config.max_position_embeddings, LONGEST_WINDOW))


def batches(sizes: Sequence[int], runtime: Runtime) -> Iterator[slice]:
    """Runs of items whose tokens together keep the device busy and fit its cache."""
    budget = 32768 if runtime.device.type == "cuda" else 1024
    start = total = 0
    for end, size in enumerate(sizes, 1):
        total += size
        if total >= budget or end == len(sizes):
            yield slice(start, end)
            start, total = end, 0


class _AnyEncoder(nn.Module):
    """Any other architecture, through transformers' own code, a window at a time."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, windows: Sequence[Window]) -> Tensor:
        ids = (torch.tensor([window], device=self.model.device) for window in windows)
        return torch.cat([self.model(input_ids=row).last_hidden_state[0] for row in ids])


class _Bert(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.embeddings = model.embeddings
        self.blocks = nn.ModuleList(_Block(layer, model.config) for layer in model.encoder.layer)
        self._dtype = torch.float32

    def harden(self, runtime: Runtime) -> None:
        # The embeddings stay as they were loaded: rows of a mapped file, which workers share.
        self._dtype = runtime.dtype
        self.blocks.to(runtime.dtype)
        if runtime == Runtime(torch.device("cpu"), torch.bfloat16):
            for block in self.blocks:
                for name, child in list(block.named_children()):
                    if isinstance(child, nn.Linear):
                        setattr(block, name, _PackedLinear(child))

    def forward(self, windows: Sequence[Window]) -> Tensor:
        device = self.embeddings.word_embeddings.weight.device
        ids = torch.tensor([list(chain.from_iterable(windows))], device=device)
        positions = torch.cat([torch.arange(len(window)) for window in windows]).to(device)
        states: Tensor = self.embeddings(
            input_ids=ids, position_ids=positions[None], token_type_ids=torch.zeros_like(ids)
        )[0]
        # Few distinct shapes, since the CPU back end compiles and keeps a kernel for each.
        states = pad(states.to(self._dtype), (0, 0, 0, -len(states) % 16))
        runs = [(len(list(run)), length) for length, run in groupby(map(len, windows))]
        for block in self.blocks:
            states = block(states, runs)
        return states[: ids.shape[1]]


class _Block(nn.Module):
    def __init__(self, layer: Any, config: Any) -> None:
        super().__init__()
        parts = (layer.attention.self.query, layer.attention.self.key, layer.attention.self.value)
        self.heads: int = config.num_attention_heads
        self.qkv = nn.Linear(config.hidden_size, 3 * config.hidden_size, device="meta")
        self.qkv.weight = nn.Parameter(torch.cat([part.weight for part in parts]))
        self.qkv.bias = nn.Parameter(torch.cat([part.bias for part in parts]))
        self.mix, self.mix_norm = layer.attention.output.dense, layer.attention.output.LayerNorm
        self.up: Callable[..., Tensor] = layer.intermediate.dense
        self.down, self.norm = layer.output.dense, layer.output.LayerNorm

    def forward(self, states: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        states = self.mix_norm(self.mix(self._attend(self.qkv(states), runs)) + states)
        wide = self.up(states, "gelu") if isinstance(self.up, _PackedLinear) else gelu(self.up(states))
        normed: Tensor = self.norm(self.down(wide) + states)
        return normed

    def _attend(self, qkv: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """`runs` gives the count and length of each run of equally long windows."""
        sizes = [count * length for count, length in runs]
        *parts, filler = qkv.split([*sizes, len(qkv) - sum(sizes)])
        width = qkv.shape[1] // 3
        mixed = []
        for part, (count, length) in zip(parts, runs, strict=True):
            stacked = part.view(count, length, 3, self.heads, -1).permute(0, 2, 3, 1, 4)
            if length <= _SHORT or qkv.is_cuda or qkv.dtype == torch.float32:
                mixed.append(scaled_dot_product_attention(*stacked.unbind(1)).transpose(1, 2).flatten(0, 1))
                continue
            for query, key, value in stacked:
                weights = ((query * query.shape[-1] ** -0.5) @ key.mT).softmax(-1)
                mixed.append((weights @ value).transpose(0, 1))
        return torch.cat([*mixed, filler[:, :width].unflatten(1, (self.heads, -1))]).flatten(1)


class _PackedLinear(nn.Module):
    """A linear layer in oneDNN's own layout, which it would otherwise rebuild on every call."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), 1024)
        self._bias = layer.bias.detach()

    def forward(self, rows: Tensor, then: str = "none") -> Tensor:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, then, [], "none")
        return product
