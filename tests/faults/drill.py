"""Kills a stack's processes one by one under steady traffic: `python -m tests.faults.drill`."""

import argparse
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from urllib3.exceptions import HTTPError

from ..stack import Stack, eventually
from .traffic import Traffic

SERVICES = ("gateway", "profiler", "places", "nlp")
RECOVERY_SECONDS = 30


def everyone(stack):
    """`places` is gunicorn's master, and `places/worker` a process of its that answers requests."""
    return [*stack.children(), *(f"{service}/worker" for service in SERVICES)]


def all_is_ready(stack):
    with suppress(HTTPError):
        health = stack.api.send("GET", "/health")
        return (
            health.status == 200
            and health.json()["healthy"]
            and stack.api.send("POST", "/profiles/text", json={"text": "a hike"}).status == 200
        )
    return False


def kill(stack, name):
    """Returns the seconds until all is ready again."""
    parent, _, child = name.partition("/")
    victim = stack.child(parent).children()[0] if child else stack.child(parent)
    began = time.monotonic()
    victim.kill()
    eventually(lambda: not victim.is_running() and stack.children().get(parent) not in (None, victim.pid))
    eventually(lambda: all_is_ready(stack), 120)
    return time.monotonic() - began


def drill(stack, victims, seed, import_rows):
    """Returns the traffic, which has been checked, and the time that each recovery took."""
    chance, recoveries = random.Random(seed), {}
    with Traffic(stack.api, seed, import_rows) as traffic:
        for name in chance.sample(victims, len(victims)):
            time.sleep(chance.uniform(0.5, 1.5))
            recoveries[name] = kill(stack, name)
            print(f"{name:<22}{recoveries[name]:5.1f} s", flush=True)
            traffic.repeat_latest_writes()
    traffic.check()
    traffic.clear_away()
    return traffic, recoveries


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stack", type=Path, help="A folder to keep the stack and its logs in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        stack = Stack(options.stack or Path(scratch))
        try:
            stack.start("--no-starter")
            # More rows than one batch holds, so that imports resume from checkpoints.
            traffic, recoveries = drill(stack, everyone(stack), options.seed, import_rows=600)
        finally:
            stack.stop()
    print(
        f"Nothing lost or doubled: {len(traffic.pairs)} pairs, {len(traffic.ratings)} ratings, "
        f"{len(traffic.imports)} imports, {traffic.repeated} writes repeated on purpose.\n"
        f"Reads: {traffic.reads[True]} answered, {traffic.reads[False]} refused or cut off. "
        f"The slowest refusal took {traffic.slowest_refusal:.1f} s."
    )
    if slow := [name for name, seconds in recoveries.items() if seconds > RECOVERY_SECONDS]:
        sys.exit(f"Recovery took over {RECOVERY_SECONDS} s for {', '.join(slow)}.")


if __name__ == "__main__":
    main()
