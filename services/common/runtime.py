"""Where, in what precision and in what batches a neural model runs."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from threading import Barrier
from typing import Self

import torch
from torch.nn.functional import normalize

from .arrays import Matrix
from .logs import log
from .settings import settings

_MOST_STREAMS = 4
_FEWEST_TOKENS = 128
"""A smaller batch spends its time fetching the weights."""


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    dtype: torch.dtype
    int8: bool = False
    """Whether a model that has been fitted for it may run in bytes."""

    @classmethod
    def best(cls) -> Self:
        """Half precision on a GPU, bf16 on a CPU with instructions for it, else fp32."""
        reduced = settings().precision == "auto"
        if settings().device == "auto" and torch.cuda.is_available():
            return cls(torch.device("cuda"), torch.float16 if reduced else torch.float32)
        # Without these instructions bf16 is emulated, which is slower than fp32, and sums of bytes overflow.
        features = torch.cpu.get_capabilities()
        bf16 = reduced and (features.get("avx512_bf16") or features.get("amx_bf16"))
        int8 = reduced and (features.get("avx512_vnni") or features.get("avx_vnni"))
        return cls(
            torch.device("cpu"), torch.bfloat16 if bf16 else torch.float32, bool(int8) and has_onednn()
        )

    def __str__(self) -> str:
        return f"{self.device.type} {str(self.dtype).removeprefix('torch.')}{' and int8' * self.int8}"

    def autocast(self) -> torch.autocast:
        """For training. bf16 has fp32's range, so unlike fp16 it needs no loss scaling."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype != torch.float32)

    @property
    def streams(self) -> int:
        """How many batches run at once."""
        cores = torch.get_num_threads() if self.device.type == "cpu" else 1
        return max(count for count in range(1, _MOST_STREAMS + 1) if cores % count == 0)

    def batches(self, tokens: Sequence[int], shared: bool = True) -> list[slice]:
        """Runs of items whose tokens together keep the device busy and fit its cache.

        When streams share them, the last ones are smaller, so that all end together.
        """
        most, streams = 32768 if self.device.type == "cuda" else 1024, self.streams if shared else 1
        cuts, total, left = [0], 0, sum(tokens)
        for end, size in enumerate(tokens, 1):
            total += size
            budget = most if streams == 1 else min(max(left // (2 * streams), _FEWEST_TOKENS), most)
            if total >= budget or end == len(tokens):
                cuts.append(end)
                total, left = 0, left - total
        return [slice(*ends) for ends in pairwise(cuts)]

    def run[Result](self, work: Callable[[slice], Result], batches: Sequence[slice]) -> list[Result]:
        """The results of inference on each batch, in order. One that a GPU has no room for is halved."""
        spread = _streams(self.streams).map if min(len(batches), self.streams) > 1 else map
        return [*results for results in spread(partial(_within_memory, work), batches)]


@cache
def has_onednn() -> bool:
    """Whether its x86 kernels can be called directly. On AMD's cores they are twice as fast as MKL's."""
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx2"))


@cache
def _streams(count: int) -> ThreadPoolExecutor:
    """Threads with cores of their own. Cores that share a batch wait for each other after every operation."""
    cores, started = torch.get_num_threads(), Barrier(count)

    def take_share(_: int) -> None:
        torch.get_num_threads()  # A thread's first use of torch would undo the next line.
        torch.set_num_threads(cores // count)
        started.wait()

    pool = ThreadPoolExecutor(count, "stream")
    list(pool.map(take_share, range(count)))
    torch.set_num_threads(cores)  # The last number set is what later threads start with.
    return pool


@torch.inference_mode()
def _within_memory[Result](work: Callable[[slice], Result], batch: slice) -> list[Result]:
    try:
        return [work(batch)]
    except torch.OutOfMemoryError:
        if batch.stop - batch.start == 1:
            raise
    # Outside the handler, whose traceback holds the failed batch's tensors.
    middle = (batch.start + batch.stop + 1) // 2
    log.warning("out of memory; halving the batch", size=middle - batch.start)
    halves = slice(batch.start, middle), slice(middle, batch.stop)
    return [*_within_memory(work, half) for half in halves]


def unit_rows(vectors: torch.Tensor) -> Matrix:
    return normalize(vectors.float(), dim=-1).cpu().numpy()
