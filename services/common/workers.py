"""What every Celery worker does besides its own tasks."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from celery import Celery, signals
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from .broker import answer_call, celery_app, take_call
from .logs import begin_request, configure_logs, log
from .outages import is_outage
from .problems import Unavailable
from .pulse import pulse
from .restores import follow_restores


class _EagerConsumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, for which Redis would be back and its workers not."""
        return conn.ensure_connection(interval_start=0.5, interval_step=0, callback=maybe_shutdown)


@contextmanager
def doing(task: str, request_id: str | None) -> Iterator[None]:
    """Around a task, which is logged under the id of the request that it serves."""
    began = time.perf_counter()
    pulse.hear()
    begin_request(request_id)
    try:
        with pulse.busy():
            yield
    finally:
        log.info("task", task=task, ms=round((time.perf_counter() - began) * 1000, 1))
        begin_request(None)


def worker_app(service: str, warm_up: Callable[[], object] | None = None) -> Celery:
    """The service's Celery app. Interactive workers call `warm_up` before they take a task."""
    app = celery_app()
    app.conf.update(worker_consumer=_EagerConsumer)
    queues: list[str] = []

    @signals.setup_logging.connect(weak=False)
    def log_as_json(**_: Any) -> None:
        configure_logs(service)

    @signals.celeryd_after_setup.connect(weak=False)
    def prepare(**_: Any) -> None:
        follow_restores()
        queues.extend(app.amqp.queues.consume_from)
        app.amqp.queues.select_add(pulse.own_queue)
        if warm_up and f"{service}.interactive" in queues:
            _warm_up(warm_up)

    @signals.worker_ready.connect(weak=False)
    def start_pulse(**_: Any) -> None:
        pulse.start(service, queues)

    @app.task(name=f"{service}.probe")
    def probe() -> None:
        pulse.hear()

    @app.task(name=f"{service}.answer", bind=True)
    def answer(self: Any, task: str) -> None:
        # With Redis gone, the caller has its own error.
        with doing(task, self.request.get("request_id")), suppress(Unavailable):
            if (args := take_call(self.request.id, pulse.id)) is not None:
                _answer(service, self.request.id, lambda: app.tasks[task].run(*args))

    return app


def _warm_up(warm_up: Callable[[], object]) -> None:
    while True:
        try:
            warm_up()
            return
        except Exception as error:
            if not is_outage(error):
                log.exception("the worker cannot load its models")
                raise SystemExit(1) from None  # Celery would go on after any other exception.
            log.warning("the worker waits for Postgres")
            time.sleep(1)


def _answer(service: str, call_id: str, work: Callable[[], object]) -> None:
    try:
        answer_call(call_id, 200, work())
    except Exception as error:
        if is_outage(error):
            answer_call(call_id, 503, f"The {service} worker cannot reach its stores. Try again shortly.")
        else:
            log.exception("task failed")
            answer_call(call_id, 500, f"The {service} worker failed; its log has the cause.")
