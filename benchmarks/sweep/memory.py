"""The memory of a stack and of the commands run beside it."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Self

import psutil

INTERVAL = 0.05


def _total(processes: list[psutil.Process], size: Callable[[psutil.Process], int]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += size(process)
    return total


def _own(process: psutil.Process) -> int:
    found = process.memory_info()
    return found.rss - getattr(found, "shared", 0)


def _proportional(process: psutil.Process) -> int:
    found = process.memory_full_info()
    return getattr(found, "pss", found.uss)


class Peak:
    """Within `with`, the most bytes held by the descendants of `roots`.

    Reading PSS, which counts a shared page once, is too slow to do while timing. So it is read once, and what
    the processes hold for themselves is followed from there.
    """

    def __init__(self, *roots: psutil.Process) -> None:
        self._roots = roots
        processes = self._processes()
        self._shared = _total(processes, _proportional) - _total(processes, _own)

    def _processes(self) -> list[psutil.Process]:
        return list({child for root in self._roots for child in root.children(recursive=True)})

    def __enter__(self) -> Self:
        self.bytes, self._over, self._known = 0, Event(), self._processes()
        self._watcher = Thread(target=self._watch)
        self._watcher.start()
        return self

    def _watch(self) -> None:
        turn, over = 0, False
        while not over:
            over = self._over.wait(INTERVAL)
            if (turn := turn + 1) % 10 == 2:
                self._known = self._processes()
            self.bytes = max(self.bytes, self._shared + _total(self._known, _own))

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._watcher.join()
