"""Sending work to Celery workers by task name."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

import celery.exceptions
import kombu.exceptions
import redis
from celery import Celery

from .logs import request_id
from .problems import Problem, Unavailable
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


@cache
def celery_app() -> Celery:
    url = settings().required("redis_url")
    quick_retry = {"max_retries": 2, "interval_start": 0, "interval_step": 0.2}
    app = Celery("roamkin", broker=url, backend=url)
    app.conf.update(
        task_serializer="msgpack",
        result_serializer="msgpack",
        accept_content=["msgpack"],
        result_expires=300,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # Left alone, a request would wait minutes for a Redis that is down.
        broker_transport_options={**quick_retry, "socket_connect_timeout": 2},
        result_backend_transport_options={"retry_policy": quick_retry},
        redis_socket_connect_timeout=2,
        redis_socket_timeout=10,
    )
    return app


@contextmanager
def _reaching_redis() -> Iterator[None]:
    try:
        yield
    # Celery's result backend reports a lost connection as a bare RuntimeError.
    except (kombu.exceptions.OperationalError, redis.RedisError, RuntimeError) as error:
        raise Unavailable("The task queue cannot be reached. Try again shortly.") from error


def _publish(task: str, lane: Lane, args: tuple[Any, ...], **options: Any) -> Any:
    with _reaching_redis():
        return celery_app().send_task(
            task,
            args,
            queue=f"{task.partition('.')[0]}.{lane}",
            # Celery would copy the start of each argument into headers that it logs.
            argsrepr="(...)",
            headers={"request_id": request_id()},
            **options,
        )


def send(task: str, lane: Lane, job_id: str) -> None:
    """Queue long work whose outcome is kept in Postgres."""
    _publish(task, lane, (job_id,), task_id=job_id, ignore_result=True)


def waiting_messages(queue: str) -> bytes:
    """All of a queue as it is stored, in which a job's id can be looked for."""
    with _reaching_redis():
        return b"".join(celery_app().backend.client.lrange(queue, 0, -1))  # type: ignore[attr-defined]


class Call:
    """A task under way, such as `Call("nlp.embed", texts)`. Start several, then collect their results."""

    def __init__(self, task: str, *args: Any, lane: Lane = "interactive", patience: float | None = None):
        patience = patience or PATIENCE[lane]
        self._service = task.partition(".")[0]
        self._deadline = time.monotonic() + patience
        self._pending = _publish(task, lane, args, expires=patience)

    def result(self) -> Any:
        try:
            with _reaching_redis():
                # Waiting inside a task is safe here, as a worker only calls other services' queues.
                value = self._pending.get(
                    timeout=max(self._deadline - time.monotonic(), 0.05),
                    propagate=False,
                    disable_sync_subtasks=False,
                )
                self._pending.forget()
        except celery.exceptions.TimeoutError:
            value = celery.exceptions.TaskRevokedError()
        if isinstance(value, celery.exceptions.TaskRevokedError):
            raise Unavailable(f"No {self._service} worker answered in time. Try again shortly.")
        if isinstance(value, BaseException):
            raise Problem(500, f"The {self._service} worker failed; its log has the cause.")
        return value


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
