"""How every part of the system is doing, for an operator."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from ..common.broker import WORKERS, QueueState, check_redis, queue_states
from ..common.callers import SERVICE
from ..common.database import check_database, transaction
from ..common.jobs import UNFINISHED, JobRow, queue_of
from ..common.peers import ask
from ..common.problems import Problem, Unavailable, answer
from ..common.schemas import Output
from ..common.settings import settings
from ..common.web import routes
from .proxy import OWNERS

operator_api = routes("Health", only="operator")


class Part(Output):
    name: str
    fault: str | None = Field(description="Null when it is ready")
    ms: float = Field(description="How long it took to say so")


class Queue(Output):
    name: str
    depth: int | None = Field(description="Messages that no worker has taken; null while Redis is down")
    oldest_seconds: float | None = Field(description="How long the oldest of them has waited")
    workers: int | None = Field(description="Those connected, busy or not")
    queued_jobs: int
    running_jobs: int


class Health(Output):
    healthy: bool = Field(description="Every part is ready, and every queue has a worker")
    parts: list[Part]
    queues: list[Queue]


def examine(name: str, check: Callable[[], object]) -> Part:
    began, fault = time.perf_counter(), None
    try:
        check()
    except Problem as problem:
        fault = problem.detail
    except OperationalError:
        fault = "The database cannot be reached."
    return Part(name=name, fault=fault, ms=round((time.perf_counter() - began) * 1000, 1))


def check_service(service: str) -> None:
    answer(ask(service, "GET", "/readyz", SERVICE, patience=5))


def _queues() -> list[Queue]:
    names = sorted(f"{service}.{lane}" for service, lane in WORKERS)
    states: dict[str, QueueState] = {}
    with suppress(Unavailable):
        states = queue_states()
    jobs: Counter[tuple[str, str]] = Counter()
    unfinished = select(JobRow.kind, JobRow.state, func.count()).where(JobRow.state.in_(UNFINISHED))
    with suppress(OperationalError), transaction() as db:
        for kind, state, count in db.execute(unfinished.group_by(JobRow.kind, JobRow.state)):
            jobs[queue_of(kind), state] += count
    return [
        Queue(
            name=name,
            **(states[name]._asdict() if states else dict.fromkeys(QueueState._fields)),
            queued_jobs=jobs[name, "queued"],
            running_jobs=jobs[name, "running"],
        )
        for name in names
    ]


@operator_api.get("/health", responses={200: Health})
def get_health() -> Health:
    """Check the services and stores, and count what waits in each queue"""
    queues = _queues()
    checks: dict[str, Callable[[], object]] = {
        "postgres": check_database,
        "redis": partial(check_redis, settings().required("redis_url")),
        **{service: partial(check_service, service) for service in OWNERS},
    }
    with ThreadPoolExecutor(len(checks)) as pool:
        parts = list(pool.map(examine, checks, checks.values()))
    healthy = not any(part.fault for part in parts) and all(queue.workers for queue in queues)
    return Health(healthy=healthy, parts=parts, queues=queues)
