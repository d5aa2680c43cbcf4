"""What every Celery worker does besides its own tasks."""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from celery import Celery, signals

from .broker import celery_app
from .logs import begin_request, configure_logs, log

_WORKER = "roamkin-worker"


def listeners(client_names: Iterable[str]) -> Counter[str]:
    """How many workers each queue has, from the names of Redis's clients."""
    workers = {name for name in client_names if name.startswith(f"{_WORKER}/")}
    return Counter(queue for name in workers for queue in name.split("/")[1].split(","))


def worker_app(service: str, warm_up: Callable[[], object] | None = None) -> Celery:
    """The service's Celery app. Interactive workers call `warm_up` before they take a task."""
    app = celery_app()

    @signals.setup_logging.connect(weak=False)
    def log_as_json(**_: Any) -> None:
        configure_logs(service)

    @signals.celeryd_after_setup.connect(weak=False)
    def prepare(**_: Any) -> None:
        # Redis lists its clients by name, which shows a worker even while it is too busy for a ping.
        queues = ",".join(app.amqp.queues.consume_from)
        app.conf.broker_transport_options["client_name"] = f"{_WORKER}/{queues}/{uuid.uuid4().hex}"
        if warm_up and f"{service}.interactive" in app.amqp.queues.consume_from:
            warm_up()

    @signals.task_prerun.connect(weak=False)
    def begin(task: Any, **_: Any) -> None:
        begin_request(task.request.get("request_id"))
        task.request.began = time.perf_counter()

    @signals.task_postrun.connect(weak=False)
    def end(task: Any, state: str, **_: Any) -> None:
        if not task.name.endswith(".ping"):
            elapsed = time.perf_counter() - task.request.began
            log.info("task", task=task.name, state=state, ms=round(elapsed * 1000, 1))
        begin_request(None)

    @app.task(name=f"{service}.ping")
    def ping() -> None:
        """Succeeds only on a worker that takes tasks and has its models."""
        if warm_up:
            warm_up()

    return app
