"""A sentence encoder: the mean of a transformer's token vectors."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils.logging import disable_progress_bar

from ..common.arrays import Encoded
from ..common.hub import HubModel
from ..common.runtime import Runtime

MAX_TOKENS = 128
"""The length that the model was trained on."""


class SentenceEncoder:
    def __init__(self, source: HubModel, runtime: Runtime) -> None:
        disable_progress_bar()
        self.name = source.name
        self._runtime = runtime
        self._tokenizer = Tokenizer.from_file(str(source.path("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        folder = source.path("config.json").parent
        model = AutoModel.from_pretrained(folder, dtype=runtime.dtype, local_files_only=True)
        self._model = model.to(runtime.device).eval()

    def encode(self, texts: Sequence[str]) -> Encoded:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        return Encoded(self._runtime.encode_tokens(tokens, self._pool), self.name)

    def _pool(self, ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        mask = torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]
        states: torch.Tensor = self._model(input_ids=ids, attention_mask=mask).last_hidden_state
        return (states.float() * mask[..., None]).sum(dim=1)
