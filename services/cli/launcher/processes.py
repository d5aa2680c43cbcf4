"""The command lines of the services and their workers."""

import socket
import sys

from ...common.broker import Lane
from .supervisor import Child

TUNING = {
    # glibc would hand each large buffer back to the kernel, and fault it in again for the next picture.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
    # NumPy's threads would keep spinning after a small product, on the cores that torch needs.
    "OPENBLAS_NUM_THREADS": "1",
}


def web_server(service: str, listener: socket.socket) -> Child:
    command = [sys.executable, "-m", "gunicorn", f"roamkin.{service}.app:create_app()"]
    command += [
        f"--bind=fd://{listener.fileno()}",
        "--threads=8",
        "--graceful-timeout=2",
        "--no-control-socket",
    ]
    command += ["--log-level=warning", "--keep-alive=75", "--limit-request-line=8190"]
    return Child(service, command, TUNING, sockets=[listener.fileno()])


def worker(service: str, lane: Lane) -> Child:
    # Neither pool forks, which torch's threads and CUDA do not survive. Threads let requests share a batch.
    sharing = (service, lane) == ("profiler", "interactive")
    command = [
        sys.executable,
        "-m",
        "celery",
        "--quiet",
        f"--app=roamkin.{service}.tasks",
        "worker",
        *(["--pool=threads", "--concurrency=8"] if sharing else ["--pool=solo"]),
    ]
    command += [f"--queues={service}.{lane}", f"--hostname={service}.{lane}@%h"]
    command += ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    priority = {"interactive": [], "batch": ["nice", "-n", "15"], "training": ["nice", "-n", "19"]}[lane]
    # A long spin would take the cores from the work that goes first, and none at all costs a third.
    manners = {} if lane == "interactive" else {"GOMP_SPINCOUNT": "10000"}
    return Child(
        f"{service}-{lane}", [*priority, *command], TUNING | manners | {"HF_HUB_DISABLE_TELEMETRY": "1"}
    )
