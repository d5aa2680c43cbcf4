"""A worker's watch over itself. Celery on Redis can stop taking tasks after a reconnect, and not know it.

So an idle worker keeps sending itself a real task. While those arrive it shows as taking tasks; when they
do not, it exits, and whatever started it starts it again.
"""

import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from kombu import Queue
from redis import RedisError

from .broker import send
from .logs import log
from .presence import Worker
from .problems import Unavailable
from .redis_server import connect_redis
from .settings import settings

# In beats, of a second each. A process that is starved or suspended does not beat, so is not misjudged.
PROBE_AFTER, IN_DOUBT_AFTER, DEAF_AFTER = 2, 5, 15
STALLED_AFTER, STUCK_AFTER = 120, 600
"""For one interactive task. A job may take as long as it likes."""
RESTART_ME = 70


class Pulse:
    def __init__(self) -> None:
        self._work: list[None] = []
        self._idle_beats, self._busy_beats = IN_DOUBT_AFTER, 0

    @cached_property
    def id(self) -> str:
        """Made on first use, since workers may be forks of one process."""
        return uuid.uuid4().hex

    @cached_property
    def own_queue(self) -> Queue:
        return Queue(f"probes.{self.id}", no_declare=True)

    def hear(self) -> None:
        """A task has arrived."""
        self._idle_beats = self._busy_beats = 0

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Around anything that keeps the worker from its queue."""
        self._work.append(None)
        try:
            yield
        finally:
            self._work.pop()
            self._busy_beats = 0

    def start(self, service: str, queues: list[str]) -> None:
        worker = Worker(self.id, queues, taking=False)
        threading.Thread(target=self._keep_beating, args=(service, worker), name="pulse", daemon=True).start()

    def _keep_beating(self, service: str, worker: Worker) -> None:
        while True:
            # A connection of its own, since a pool would hide that Redis has been away.
            with (
                suppress(RedisError, Unavailable),
                connect_redis(single_connection_client=True, client_name=worker.client_name()) as server,
            ):
                while True:
                    self._beat(server, service, worker)
                    time.sleep(1)
            self._idle_beats = IN_DOUBT_AFTER
            time.sleep(0.5)

    def _beat(self, server: Any, service: str, worker: Worker) -> None:
        if self._work:
            self._busy_beats += worker.is_interactive()
        else:
            self._idle_beats += 1
        if not self._work and self._idle_beats >= PROBE_AFTER:
            send(f"{service}.probe", self.own_queue)
            server.expire(self.own_queue.name, 60)
            time.sleep(0.05)  # Usually time enough for it to arrive, which spares readiness a beat.
        if self._idle_beats > DEAF_AFTER or self._busy_beats > STUCK_AFTER:
            log.error("the worker has stopped taking tasks, and exits in order to be restarted")
            os._exit(RESTART_ME)  # An orderly stop would wait for the very loop that has failed.
        taking = self._busy_beats < STALLED_AFTER if self._work else self._idle_beats < IN_DOUBT_AFTER
        server.client_setname(worker._replace(taking=taking).client_name())
        if taking and (file := settings().worker_health_file):
            with suppress(OSError):  # The check that reads it will say so.
                file.touch()


pulse = Pulse()
