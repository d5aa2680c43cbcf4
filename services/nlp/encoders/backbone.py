"""A text encoder's tokenizer and network, from its folder."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import torch
from tokenizers import BertWordPieceTokenizer, Tokenizer
from torch import Tensor, nn
lazy from transformers import AutoConfig, AutoModel, AutoTokenizer
lazy from transformers.utils import logging

from ...common.runtime import Runtime
from .bert import DEFAULTS, Bert
from .vetting import check_parameters, vetted_config

Window = Sequence[int]
LONGEST_WINDOW = 512


class Backbone(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.tokenizer = read_tokenizer(folder)
        self._opening, self._closing = self.tokenizer.encode("").ids
        config = DEFAULTS | vetted_config(folder)
        self.body: Bert | _AnyEncoder
        if (config["model_type"], config["hidden_act"]) == ("bert", "gelu"):
            check_parameters(SimpleNamespace(**config))
            self.body = Bert(folder, config)
        else:
            self.body = _AnyEncoder(folder)
            config = {name: getattr(self.body.model.config, name, None) for name in DEFAULTS}
        self.width: int = config["hidden_size"]
        self.window = int(min(_trained_length(folder), config["max_position_embeddings"], LONGEST_WINDOW))
        self.eval()

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [found.ids for found in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def framed(self, tokens: Sequence[int]) -> list[int]:
        return [self._opening, *tokens, self._closing]

    def for_serving(self, runtime: Runtime) -> Self:
        """Freeze the weights in their fastest form. It cannot be trained or saved afterwards."""
        if isinstance(self.body, Bert):
            self.body.harden(runtime)
        return self.requires_grad_(False).to(runtime.device)

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """One row for each token, in the order given."""
        states: Tensor = self.body(windows)
        return states.float()


def _trained_length(folder: Path) -> int:
    file = folder / "sentence_bert_config.json"
    return int((file.exists() and json.loads(file.read_bytes()).get("max_seq_length")) or LONGEST_WINDOW)


def read_config(folder: Path) -> Any:
    """As transformers has it. That is imported only for what cannot do without, as it takes seconds."""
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
    elif _has_berts_own_vocabulary(folder):
        tokenizer = Tokenizer.from_str(BertWordPieceTokenizer(str(folder / "vocab.txt")).to_str())
    else:
        loaded: Any = AutoTokenizer.from_pretrained(folder, config=read_config(folder), local_files_only=True)
        tokenizer = loaded.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a review is text like any other.
    return tokenizer


def _has_berts_own_vocabulary(folder: Path) -> bool:
    """With no options beside it, as TourBERT's."""
    plain = not any(folder.glob("*token*.json")) and (folder / "vocab.txt").exists()
    config = DEFAULTS | vetted_config(folder)
    return plain and config["model_type"] == "bert" and not config.get("tokenizer_class")


class _AnyEncoder(nn.Module):
    """Any other architecture, through transformers' own code, a window at a time."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model: Any = AutoModel.from_pretrained(
            folder, config=read_config(folder), dtype=torch.float32, local_files_only=True, weights_only=True
        )

    def forward(self, windows: Sequence[Window]) -> Tensor:
        ids = (torch.tensor([window], device=self.model.device) for window in windows)
        return torch.cat([self.model(input_ids=row).last_hidden_state[0] for row in ids])
