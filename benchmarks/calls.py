"""A `Call` to a task that does nothing, beside the same task through Celery's own Redis result backend."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from celery import Celery
from roamkin.common.broker import Call
from roamkin.common.settings import settings
from roamkin.common.workers import worker_app

ROUNDS = 300
PAYLOADS = {"A sentence": b"a quiet beach", "Seven pictures": os.urandom(7 * 224 * 224 * 3)}


def with_task(app: Celery) -> Celery:
    @app.task(name="bench.size")
    def size(content: bytes) -> int:
        return len(content)

    return app


def plain_app() -> Celery:
    app = Celery(broker=settings().redis_url, backend=settings().redis_url)
    app.conf.update(task_serializer="msgpack", result_serializer="msgpack", accept_content=["msgpack"])
    return app


def work(queue: str) -> None:
    app = with_task(plain_app() if queue == "plain" else worker_app("bench"))
    quiet = dict.fromkeys(("quiet", "without_mingle", "without_gossip", "without_heartbeat"), True)
    app.Worker(queues=[queue], hostname=queue, pool_cls="solo", **quiet).start()


def measure(way: str, queue: str, call: Callable[[bytes], object]) -> None:
    with subprocess.Popen([sys.executable, __file__, queue], stderr=subprocess.DEVNULL) as worker:
        try:
            time.sleep(5)
            for name, payload in PAYLOADS.items():
                both, taken = (psutil.Process(), psutil.Process(worker.pid)), []
                call(payload)
                before = sum(sum(process.cpu_times()[:2]) for process in both)
                for _ in range(ROUNDS):
                    began = time.perf_counter()
                    call(payload)
                    taken.append(time.perf_counter() - began)
                used = sum(sum(process.cpu_times()[:2]) for process in both) - before
                print(
                    f"| {name} | {way} | {1000 * statistics.median(taken):.2f} | {1000 * used / ROUNDS:.2f} |"
                )
        finally:
            worker.kill()


def compare() -> None:
    plain = plain_app()

    def by_backend(payload: bytes) -> None:
        pending = plain.send_task("bench.size", [payload], queue="plain", argsrepr="(...)")
        pending.get(timeout=30)
        pending.forget()

    print("| Payload | Way | Median ms | CPU ms of caller and worker |\n|---|---|---|---|")
    measure("Result backend", "plain", by_backend)
    measure("Call", "bench.interactive", lambda payload: Call("bench.size", payload).result())


def redis_url(home: Path) -> str:
    config = dict(line.split(" ", 1) for line in (home / "redis.conf").read_text().splitlines())
    return f"redis://:{config['requirepass']}@127.0.0.1:{config['port']}/0"


def main() -> None:
    from stack import database_url, temporary_stack

    with temporary_stack() as stack:
        os.environ.update(
            ROAMKIN_REDIS_URL=redis_url(stack.home), ROAMKIN_DATABASE_URL=database_url(stack.home)
        )
        settings.cache_clear()
        compare()


if __name__ == "__main__":
    work(sys.argv[1]) if sys.argv[1:] else main()
