"""One thread for a worker's model, on which requests that wait together share a batch."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from .pictures import Pixels

Scores = dict[str, Any]
"""The fields of `Scored`: each list has one item for each picture."""

MOST_PICTURES = 64


class ModelThread:
    """Nothing waits for company: a batch is whatever arrived while the thread was busy."""

    def __init__(self, score: Callable[[Pixels], Scores]) -> None:
        self._score = score
        self._thread = ThreadPoolExecutor(1, "model")
        self._waiting: deque[tuple[Pixels, Future[Scores]]] = deque()

    def run[Result](self, work: Callable[[], Result]) -> Result:
        return self._thread.submit(work).result()

    def score(self, pixels: Pixels) -> Future[Scores]:
        reply: Future[Scores] = Future()
        self._waiting.append((pixels, reply))
        self._thread.submit(self._next_batch)
        return reply

    def _next_batch(self) -> None:
        if not self._waiting:
            return
        batch = [self._waiting.popleft()]
        room = MOST_PICTURES - len(batch[0][0])
        while self._waiting and (room := room - len(self._waiting[0][0])) >= 0:
            batch.append(self._waiting.popleft())
        try:
            scores = self._score(np.concatenate([pixels for pixels, _ in batch]))
        except Exception as error:  # Each request raises it in its own thread.
            for _, reply in batch:
                reply.set_exception(error)
            return
        end = 0
        for pixels, reply in batch:
            own = slice(end, end := end + len(pixels))
            reply.set_result(
                {key: item[own] if isinstance(item, list) else item for key, item in scores.items()}
            )
