"""Where, and in what precision, a neural model runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch.nn.functional import normalize

from .arrays import Matrix
from .logs import log
from .settings import settings


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    dtype: torch.dtype

    @classmethod
    def best(cls) -> Self:
        """Half precision on a GPU, bf16 on a CPU with instructions for it, else fp32."""
        reduced = settings().precision == "auto"
        if settings().device == "auto" and torch.cuda.is_available():
            return cls(torch.device("cuda"), torch.float16 if reduced else torch.float32)
        # Without these instructions torch emulates bf16, which is slower than fp32.
        features = torch.cpu.get_capabilities()
        native = features.get("avx512_bf16") or features.get("amx_bf16")
        return cls(torch.device("cpu"), torch.bfloat16 if reduced and native else torch.float32)

    def __str__(self) -> str:
        return f"{self.device.type} {str(self.dtype).removeprefix('torch.')}"

    @torch.inference_mode()
    def encode_tokens(
        self, texts: Sequence[Sequence[int]], forward: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
    ) -> Matrix:
        """Unit vectors from `forward(ids, lengths)`, batching texts of like length to spare padding."""
        budget = 32768 if self.device.type == "cuda" else 1536
        order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        vectors = []
        start = 0
        while start < len(order):
            # Few distinct shapes, since the CPU back end compiles and keeps a kernel for each.
            width = -(-len(texts[order[start]]) // 4) * 4
            batch = [texts[index] for index in order[start : start + max(budget // width, 1)]]
            ids = torch.tensor([[*text, *[0] * (width - len(text))] for text in batch], device=self.device)
            lengths = torch.tensor([len(text) for text in batch], device=self.device)
            vectors.append(unit_rows(forward(ids, lengths)))
            start += len(batch)
        return np.concatenate(vectors)[np.argsort(order)]


def within_memory(rows: torch.Tensor, size: int, encode: Callable[[torch.Tensor], Matrix]) -> Matrix:
    """`encode` in batches of `size` rows, which is halved whenever a GPU runs out of memory."""
    done, start, size = [], 0, min(size, len(rows))
    while start < len(rows):
        batch = rows[start : start + size]
        try:
            done.append(encode(batch))
            start += len(batch)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
            size = (len(batch) + 1) // 2
            log.warning("out of memory; halving the batch", size=size)
    return np.concatenate(done)


def unit_rows(vectors: torch.Tensor) -> Matrix:
    return normalize(vectors.float(), dim=-1).cpu().numpy()
