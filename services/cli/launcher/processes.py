"""One process of the system: a service's web server, or one of its workers."""

import gc
import os
import resource
import socket
import sys
from importlib import import_module
from typing import NoReturn

lazy from celery.signals import worker_ready

from ...common.problems import Invalid
lazy from ...common.broker import WORKERS, Lane
lazy from .preparation import download_models
lazy from .resting import Rest
lazy from .web_server import WebServer

TUNING = {
    # glibc would hand each large buffer back to the kernel, and fault it in again for the next picture.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
    # NumPy's threads would keep spinning after a small product, on the cores that torch needs.
    "OPENBLAS_NUM_THREADS": "1",
    # A long spin between operations would take the cores from other workers, and none at all costs a third.
    "GOMP_SPINCOUNT": "10000",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
"""Variables that libraries read once, as they load. The operator's own values go first."""
NICENESS = {"interactive": 0, "batch": 15, "training": 19}


def forbid_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # One would hold pictures.


def start_afresh() -> NoReturn:
    """Replace this process with a new run of the same command."""
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], {**TUNING, **os.environ})


def tune() -> None:
    if TUNING.keys() - os.environ.keys():
        start_afresh()
    forbid_core_dumps()


def serve(service: str, bind: str | socket.socket) -> None:
    if isinstance(bind, socket.socket):
        bind = f"fd://{bind.detach()}"
    WebServer(service, bind).run()


def _collect_rarely_until_ready() -> None:
    """Imports make little garbage, and looking for it takes a seventh of their time."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    worker_ready.connect(lambda **_: gc.set_threshold(*usual), weak=False)


def work(service: str, lane: Lane) -> None:
    """Returns only when the worker wants to be started afresh."""
    if (service, lane) not in WORKERS:
        lanes = ", ".join(lane for owner, lane in WORKERS if owner == service) or "none"
        raise Invalid(f"The {service} service has no {lane} lane; it has {lanes}.")
    os.nice(max(NICENESS[lane] - os.nice(0), 0))
    _collect_rarely_until_ready()
    download_models(service)
    # Neither pool forks, which torch's threads and CUDA do not survive. Threads let requests share a batch.
    sharing = (service, lane) == ("profiler", "interactive")
    rest = Rest(may_stop=lane != "interactive")
    worker = import_module(f"roamkin.{service}.tasks").app.Worker(
        hostname=f"{service}.{lane}@{os.uname().nodename}",
        queues=[f"{service}.{lane}"],
        pool_cls="threads" if sharing else "solo",
        concurrency=8 if sharing else 1,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    worker.start()
    if not rest.stopped_the_worker:
        sys.exit(worker.exitcode)
