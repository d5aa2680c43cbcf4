"""Which workers there are, from the names that they give their connections to Redis.

A name goes the moment its process dies, and stays while the process is too busy to answer anything.
"""

import re
from typing import NamedTuple

from .problems import Unavailable
from .redis_server import reaching_redis

_CLIENT = re.compile(r" name=roamkin-worker/(\w+)/(\S+)/(taking|waiting) .*?\bidle=(\d+)")


class Worker(NamedTuple):
    id: str
    queues: list[str]
    taking: bool
    """It has just been seen to take a task."""

    def client_name(self) -> str:
        return f"roamkin-worker/{self.id}/{','.join(self.queues)}/{'taking' if self.taking else 'waiting'}"

    def is_interactive(self) -> bool:
        return any(queue.endswith(".interactive") for queue in self.queues)


def present_workers() -> list[Worker]:
    with reaching_redis() as server:
        # In two words, so that the client does not parse thirty fields of every connection.
        listing = server.execute_command("CLIENT", "LIST").decode(errors="replace")
    workers = []
    for worker_id, queues, state, silence in _CLIENT.findall(listing):
        worker = Worker(worker_id, queues.split(","), state == "taking")
        # A host that vanishes leaves its connection open. Workers at low priority may just be starved.
        if int(silence) <= (8 if worker.is_interactive() else 60):
            workers.append(worker)
    return workers


def check_workers(queue: str) -> None:
    """For readiness. It waits for nothing, so a long queue does not make it fail."""
    if not any(worker.taking and queue in worker.queues for worker in present_workers()):
        raise Unavailable(f"No worker is taking tasks from {queue}. Try again shortly.")
