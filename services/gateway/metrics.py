"""`/metrics`, for Prometheus: this process's requests, and the state of the whole system."""

from collections.abc import Iterator
from contextlib import suppress

from flask import Flask, Response, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.process_collector import ProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import Float, cast, extract, func, select
from sqlalchemy.exc import OperationalError

from ..common.callers import caller
from ..common.database import reading
from ..common.jobs import UNFINISHED, JobRow
from ..common.problems import Problem
from ..common.web import PROBES, route, seconds_taken
from .admission import GATES
from .health import get_health

_BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_REGISTRY = CollectorRegistry()
_REPLIES = Counter("roamkin_requests", "Replies", ("method", "route", "status"), registry=_REGISTRY)
_SECONDS = Histogram(
    "roamkin_request_seconds", "Time to succeed", ("method", "route"), buckets=_BUCKETS, registry=_REGISTRY
)


def _gauge(name: str, meaning: str, label: str, values: dict[str, float | None]) -> Metric:
    family = GaugeMetricFamily(f"roamkin_{name}", meaning, labels=[label])
    for key, value in values.items():
        if value is not None:
            family.add_metric([key], value)
    return family


def _jobs() -> Iterator[Metric]:
    age = cast(extract("epoch", func.now() - func.min(JobRow.created_at)), Float)
    groups = select(JobRow.kind, JobRow.state, func.count(), age).group_by(JobRow.kind, JobRow.state)
    labels = ["kind", "state"]
    ended = CounterMetricFamily("roamkin_jobs_ended", "Jobs by their outcome", labels=labels)
    waiting = GaugeMetricFamily("roamkin_jobs_unfinished", "Jobs queued or running", labels=labels)
    oldest = GaugeMetricFamily("roamkin_job_age_seconds", "Of the oldest unfinished job", labels=labels)
    with suppress(OperationalError), reading() as db:
        for kind, state, count, seconds in db.execute(groups):
            (waiting if state in UNFINISHED else ended).add_metric([kind, state], count)
            if state in UNFINISHED:
                oldest.add_metric([kind, state], seconds)
    yield from (ended, waiting, oldest)


class _System(Collector):
    def collect(self) -> Iterator[Metric]:
        health = get_health()
        yield _gauge("up", "1 if it is ready", "part", {part.name: not part.fault for part in health.parts})
        for name, field, meaning in (
            ("queue_depth", "depth", "Messages that no worker has taken"),
            ("queue_age_seconds", "oldest_seconds", "Of the oldest such message"),
            ("queue_workers", "workers", "Workers connected"),
        ):
            yield _gauge(
                name, meaning, "queue", {queue.name: getattr(queue, field) for queue in health.queues}
            )
        yield _gauge(
            "under_way", "Requests", "service", {name: len(one.inside) for name, one in GATES.items()}
        )
        yield from _jobs()


_REGISTRY.register(_System())
ProcessCollector(registry=_REGISTRY)


def _count(response: Response) -> Response:
    if request.path not in PROBES:
        labels = request.method if request.method in _METHODS else "other", route()
        _REPLIES.labels(*labels, response.status_code).inc()
        if response.status_code < 400:  # Quick refusals would make an overloaded system look fast.
            _SECONDS.labels(*labels).observe(seconds_taken())
    return response


def _metrics() -> Response:
    if caller().role != "operator":
        raise Problem(403, "This route is for operator keys only.")
    return Response(generate_latest(_REGISTRY), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def add_metrics(app: Flask) -> None:
    app.after_request(_count)
    app.add_url_rule("/metrics", "metrics", _metrics)
