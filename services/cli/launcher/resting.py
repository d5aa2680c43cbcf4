"""A worker that has nothing to do gives its memory back."""

import resource
import threading
import time
from pathlib import Path
from typing import Any

from celery import signals
from celery.worker import state

from ...common.logs import log
from ...common.memory import release_memory
from ...common.settings import settings

WORTH_A_RESTART = 100 * 2**20


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


class Rest:
    """Python cannot unload torch, so a worker that `may_stop` does, in order to be started afresh."""

    def __init__(self, may_stop: bool) -> None:
        self.stopped_the_worker = False
        self._may_stop = may_stop
        self._running: set[str] = set()
        self._last_work = 0.0
        signals.worker_ready.connect(self._start, weak=False)
        signals.task_prerun.connect(self._begin, weak=False)
        signals.task_postrun.connect(self._end, weak=False)

    def _start(self, **_: Any) -> None:
        threading.Thread(target=self._watch, name="rest", daemon=True).start()

    def _begin(self, task_id: str, task: Any, **_: Any) -> None:
        if not task.name.endswith(".probe"):
            self._running.add(task_id)

    def _end(self, task_id: str, **_: Any) -> None:
        if task_id in self._running:
            self._last_work = time.monotonic()
            self._running.discard(task_id)

    def _watch(self) -> None:
        release_memory()
        fresh = _resident_bytes()
        while True:
            self._wait_for_a_lull()
            release_memory()
            if self._may_stop and _resident_bytes() - fresh > WORTH_A_RESTART:
                log.info("the worker is idle, and restarts to give its memory back")
                self.stopped_the_worker = True
                # As on SIGTERM: a task that has just arrived is finished first.
                state.should_stop = 0  # type: ignore[assignment]
                return

    def _wait_for_a_lull(self) -> None:
        """Until there has been work, and then none for the idle time."""
        while (
            not self._last_work
            or self._running
            or time.monotonic() - self._last_work < settings().worker_idle_seconds
        ):
            time.sleep(1)
        self._last_work = 0
