"""Sending work to Celery workers by task name."""

import json
import time
import uuid
from functools import cache
from typing import Any, Literal, NamedTuple

import msgpack  # type: ignore[import-untyped]
import redis
from celery import Celery

from .logs import request_id
from .presence import present_workers
from .problems import Problem, Unavailable
from .redis_server import reaching_redis
from .settings import settings

Lane = Literal["interactive", "batch", "training"]
"""A service's queues: for work that someone waits for, for long work, and for training, which takes hours."""

WORKERS: list[tuple[str, Lane]] = [
    ("profiler", "interactive"),
    ("nlp", "interactive"),
    ("profiler", "batch"),
    ("nlp", "batch"),
    ("places", "batch"),
    ("nlp", "training"),
    ("profiler", "training"),
]
"""The queues that a running system needs a worker on."""

PATIENCE: dict[Lane, float] = {"interactive": 30, "batch": 180}
LONGEST_WAIT, LONGEST_QUEUE = 10, 200
"""Seconds and messages past which an interactive queue takes no more."""
_LOOK_SECONDS = 1
_ABSENCE: dict[Lane, float] = {"interactive": 0.5, "batch": 10}
"""How long a message waits in a queue with no worker. A batch worker restarts to free its memory."""
_REPLY_SECONDS = 300


@cache
def celery_app() -> Celery:
    app = Celery("roamkin", broker=settings().required("redis_url"))
    app.conf.update(
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_transport_options={
            # Left alone, a request would wait minutes for a Redis that is down.
            "max_retries": 2,
            "interval_start": 0,
            "interval_step": 0.2,
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            # Sweeps and callers repeat a lost message within seconds, where Celery would take an hour.
            "ack_emulation": False,
        },
    )
    return app


def send(task: str, queue: Any, *args: str, task_id: str | None = None, at: float | None = None) -> None:
    """Messages hold only ids and names, so a queue is small, and cheap to look through."""
    with reaching_redis() as server:
        # By Redis's clock, which all hosts share.
        headers = {"request_id": request_id(), "sent_at": at or _seconds(server.time())}
        celery_app().send_task(
            task, args, task_id=task_id, queue=queue, headers=headers, ignore_result=True, add_to_parent=False
        )


def waiting_messages(queue: str) -> bytes:
    """All of a queue as it is stored, in which the id of a job or a call can be looked for."""
    with reaching_redis() as server:
        return b"".join(server.lrange(queue, 0, -1))


class QueueState(NamedTuple):
    depth: int
    oldest_seconds: float
    """How long its oldest message has waited; 0 if it is empty."""
    workers: int


def queue_states() -> dict[str, QueueState]:
    workers = present_workers()
    return {
        queue: QueueState(*_measure(queue)[:2], sum(queue in worker.queues for worker in workers))
        for queue in sorted(f"{service}.{lane}" for service, lane in WORKERS)
    }


def _measure(queue: str) -> tuple[int, float, float]:
    """Its depth, the age of its oldest message, and the time."""
    with reaching_redis() as server:
        depth, oldest, clock = server.pipeline(False).llen(queue).lindex(queue, -1).time().execute()
    now = _seconds(clock)
    return depth, max(now - json.loads(oldest)["headers"].get("sent_at", now), 0) if oldest else 0, now


def _seconds(clock: tuple[int, int]) -> float:
    return clock[0] + clock[1] / 1e6


class Unanswered(Unavailable):
    """A worker took the task, then died or ran out of time. The task itself may be the cause."""


class Call:
    """A task under way, such as `Call("nlp.embed", texts)`. Start several, then collect their results.

    Arguments and the reply lie in Redis under the call's id, as raw bytes: Celery would copy them through
    base64 and JSON, and subscribe to each result. A call that `continues` a request joins any queue.
    """

    def __init__(
        self,
        task: str,
        *args: Any,
        lane: Lane = "interactive",
        patience: float | None = None,
        continues: bool = False,
    ):
        patience = patience or PATIENCE[lane]
        self._task, self._id, self._service = task, uuid.uuid4().hex, task.partition(".")[0]
        self._queue, self._began = f"{self._service}.{lane}", time.monotonic()
        self._patience, self._absence = patience, _ABSENCE[lane]
        depth, wait, now = _measure(self._queue)
        self._need_a_worker(wait)
        if lane == "interactive" and not continues and (wait > LONGEST_WAIT or depth >= LONGEST_QUEUE):
            raise Unavailable(f"The {self._service} workers have too much to do. Try again shortly.")
        with reaching_redis() as server:
            server.set(f"arguments:{self._id}", msgpack.packb(args), px=int(patience * 1000) + 5000)
        self._announce(now)

    def result(self) -> Any:
        with reaching_redis() as server:
            try:
                while not (reply := server.blpop(f"reply:{self._id}", _LOOK_SECONDS)):
                    self._look_into_it(server)
            except Unavailable:
                server.delete(f"arguments:{self._id}")  # No worker should start on it now.
                raise
        status, value = msgpack.unpackb(reply[1])
        if status != 200:
            raise Unavailable(value) if status == 503 else Problem(status, value)
        return value

    def _announce(self, at: float | None = None) -> None:
        send(f"{self._service}.answer", self._queue, self._task, task_id=self._id, at=at)

    def _need_a_worker(self, waited: float) -> None:
        if waited > self._absence and not any(self._queue in worker.queues for worker in present_workers()):
            raise Unavailable(f"No {self._service} worker is running. Try again shortly.")

    def _look_into_it(self, server: Any) -> None:
        """Raise unless a reply can still come."""
        looking = server.pipeline().exists(f"reply:{self._id}").exists(f"arguments:{self._id}")
        answered, waiting, taker = looking.get(f"taker:{self._id}").execute()
        late = (waited := time.monotonic() - self._began) > self._patience
        if answered:
            return
        if taker:
            if late or taker.decode() not in [worker.id for worker in present_workers()]:
                raise Unanswered(f"The {self._service} worker did not finish the task. Try again shortly.")
        elif late or not waiting:
            raise Unavailable(f"No {self._service} worker answered in time. Try again shortly.")
        else:
            self._need_a_worker(waited)
            if self._id.encode() not in waiting_messages(self._queue):
                self._announce()  # A worker may have died holding the message. Only one gets the arguments.


def take_call(call_id: str, worker_id: str) -> list[Any] | None:
    """A call's arguments, or None if its caller has given up or another worker has them."""
    with reaching_redis() as server:
        taking = server.pipeline().getdel(f"arguments:{call_id}")
        packed, _ = taking.set(f"taker:{call_id}", worker_id, nx=True, ex=3 * _REPLY_SECONDS).execute()
    return packed and msgpack.unpackb(packed)  # type: ignore[no-any-return]


def answer_call(call_id: str, status: int, value: Any) -> None:
    with reaching_redis() as server:
        replying = server.pipeline().lpush(f"reply:{call_id}", msgpack.packb((status, value)))
        replying.expire(f"reply:{call_id}", _REPLY_SECONDS).delete(f"taker:{call_id}").execute()


def check_redis(url: str) -> None:
    """Refuse a Redis that is down, or that would write queued pictures to disk."""
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=2, socket_timeout=2) as server:
            config: Any = server.config_get("save", "appendonly")
    except redis.ResponseError as error:
        raise Problem(
            500, "Redis refuses CONFIG GET, which Roamkin needs to check that pictures stay off its disk."
        ) from error
    except (redis.RedisError, ValueError) as error:
        raise Unavailable(f"Redis cannot be reached: {error}") from error
    if config.get("save") or config.get("appendonly") != "no":
        raise Problem(
            500, 'Redis would write queued pictures to disk; start it with `--save "" --appendonly no`.'
        )
