"""The running system, as its API describes it."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

import urllib3

from ...common.jobs import UNFINISHED, lane_of, queue_of
from ...common.problems import Problem
from ...common.settings import settings
from ..client import Client, address_file
from ..local_system import is_occupied
from .findings import Finding, fault, ok, warning

LONG_QUEUE, LONG_WAIT = 100, 5
JOBS_READ = 1000
FAILURES_SHOWN, FAILURES_FOR = 5, timedelta(days=1)
IDLE_WAIT, LONG_RUN = timedelta(minutes=5), timedelta(hours=12)


def check_system() -> Iterator[Finding]:
    home = settings().home
    if not settings().url and not address_file(home).exists() and is_occupied(home):
        yield fault(
            "system", "It is still starting.", f"Watch its terminal, and the files in {home / 'logs'}."
        )
        return
    try:
        client = Client.find()
    except Problem as problem:
        detail, _, advice = problem.detail.partition(". ")
        yield fault(
            "system", f"{detail}." if advice else "No API key is set.", advice or "Set ROAMKIN_API_KEY."
        )
        return
    if not _is_alive(client.url):
        advice = f"Start it, or see {_log('gateway')}." + " Is ROAMKIN_URL right?" * bool(settings().url)
        yield fault("gateway", f"Roamkin does not answer at {client.url}.", advice)
        return
    yield ok("gateway", f"It answers at {client.url}.")
    try:
        health = client.call("GET", "/health")
        yield from judge_health(health)
        yield from judge_jobs(islice(client.all("/jobs"), JOBS_READ), health["queues"], datetime.now(UTC))
    except Problem as problem:
        refused = problem.status in (401, 403)
        advice = "Set ROAMKIN_API_KEY to an operator's key." if refused else f"See {_log('postgres')}."
        yield fault("system", problem.detail, advice)


def _is_alive(url: str) -> bool:
    try:
        reply = urllib3.request("GET", f"{url}/healthz", timeout=10, retries=False)
        return reply.status == 200 and b"alive" in reply.data
    except urllib3.exceptions.HTTPError, ValueError:
        return False


def _log(name: str) -> str:
    path = settings().home / "logs" / f"{name}.log"
    return str(path) if path.exists() and not settings().url else f"the log of {name}"


def judge_health(health: dict[str, Any]) -> Iterator[Finding]:
    for part in health["parts"]:
        if part["fault"]:
            yield fault(
                part["name"], part["fault"], f"If it is not back in a minute, see {_log(part['name'])}."
            )
    if ready := [part["name"] for part in health["parts"] if not part["fault"]]:
        yield ok("services", f"Ready: {', '.join(ready)}.")
    queues = [queue for queue in health["queues"] if queue["workers"] is not None]  # Else Redis is down.
    for queue in queues:
        service, lane = queue["name"].split(".")
        start = f"`roamkin work {service} {lane}`"
        if not queue["workers"]:
            yield fault(
                queue["name"], "It has no worker.", f"See {_log(f'{service}-{lane}')}, or run {start}."
            )
        elif queue["depth"] >= LONG_QUEUE or (lane == "interactive" and queue["oldest_seconds"] > LONG_WAIT):
            yield warning(queue["name"], f"{queue['depth']:,} tasks wait.", f"Add a worker with {start}.")
    if served := [queue for queue in queues if queue["workers"]]:
        yield ok("queues", f"{len(served)} of {len(queues)} have a worker.")


def judge_jobs(jobs: Iterable[dict[str, Any]], queues: list[dict[str, Any]], now: datetime) -> list[Finding]:
    by_name = {queue["name"]: queue for queue in queues}
    stuck, failed, under_way = [], [], 0
    for job in jobs:
        name = f"{job['kind']} {job['id']}"
        if job["state"] in UNFINISHED:
            under_way += 1
            queue = by_name[queue_of(job["kind"])]
            if cause := _hold_up(job, queue, now - datetime.fromisoformat(job["created_at"])):
                advice = f"See {_log(queue['name'].replace('.', '-'))}. `roamkin jobs cancel` stops a job."
                stuck.append(warning("jobs", f"{name} {cause}.", advice))
        elif job["state"] == "failed" and now - datetime.fromisoformat(job["finished_at"]) < FAILURES_FOR:
            failed.append(
                warning("jobs", f"{name} failed: {job['error']}", "Remove the cause, and start it again.")
            )
    found = stuck[:FAILURES_SHOWN] + failed[:FAILURES_SHOWN]
    return found or [ok("jobs", f"{under_way} under way; none is stuck, and none failed in the last day.")]


def _hold_up(job: dict[str, Any], queue: dict[str, Any], age: timedelta) -> str | None:
    if not queue["workers"]:
        return f"waits for a worker on {queue['name']}"
    if job["state"] == "queued" and age > IDLE_WAIT and not queue["running_jobs"]:
        return "has not started, though its workers run nothing else"
    if job["state"] == "running" and age > LONG_RUN and lane_of(job["kind"]) != "training":
        return f"is at {job['progress']:.0%} after {age // timedelta(hours=1)} hours"
    return None
