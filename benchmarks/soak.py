"""Twice the load that a stack can serve, for ten minutes, on loopback.

Requests arrive at random whether or not earlier ones were answered, and each is timed from when it was due.
"""

import argparse
import json
import random
import statistics
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import urllib3
from roamkin.common.factors import FACTORS
from stack import Running, temporary_stack

CLIENTS = 8
"""Callers in the run that finds the capacity, each waiting for its last reply."""
MIX = {
    "place": 35,
    "similar": 15,
    "factors": 15,
    "rating": 10,
    "pair": 5,
    "sentence": 8,
    "sentiment": 8,
    "profile": 4,
}


class Outcome(NamedTuple):
    kind: str
    status: int
    seconds: float


class Traffic:
    def __init__(self, stack: Running, photos: list[Path]) -> None:
        self._pool = urllib3.connection_from_url(stack.url, maxsize=256, retries=False, timeout=60)
        self._key = stack.call("POST", "/keys", json={"role": "client"})["key"]
        self._places = [place for place in stack.all("/places") if place["type"] == "attraction"]
        self._forms = [
            urllib3.encode_multipart_formdata([("pictures", (one.name, one.read_bytes())) for one in album])
            for album in (random.Random(seed).sample(photos, 3) for seed in range(50))
        ]

    def _request(self, kind: str, draw: random.Random) -> tuple[str, str, Any, str]:
        if kind == "profile":
            return "POST", "/profiles", *draw.choice(self._forms)
        (one, other), user = draw.sample(self._places, 2), f"u{draw.randrange(500)}"
        method, target, body = {
            "place": ("GET", f"/places/{one['id']}", None),
            "similar": ("GET", f"/places/{one['id']}/similar", None),
            "factors": ("POST", "/recommendations", {"factors": {name: draw.random() for name in FACTORS}}),
            "sentence": ("POST", "/recommendations", {"text": f"{one['name']} or {other['name']}"}),
            "rating": ("PUT", f"/users/{user}/ratings/{one['id']}", {"rating": draw.randint(1, 5)}),
            "pair": ("POST", "/pairs", {"user": user, "place": one["id"], "similar_place": other["id"]}),
            "sentiment": ("POST", "/text/sentiment", {"texts": [one["description"]]}),
        }[kind]
        return method, target, body and json.dumps(body), "application/json"

    def send(self, seed: float, due: float | None = None) -> Outcome:
        draw = random.Random(seed)
        (kind,) = draw.choices(list(MIX), list(MIX.values()))
        method, target, body, form = self._request(kind, draw)
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": form}
        due = due or time.perf_counter()
        try:
            reply = self._pool.urlopen(method, f"/api/v1{target}", body, headers)
        except urllib3.exceptions.HTTPError as error:
            print(f"No reply to {kind}: {error}", file=sys.stderr)
            return Outcome(kind, 0, time.perf_counter() - due)
        unadvised = reply.status in (429, 503) and "Retry-After" not in reply.headers
        return Outcome(kind, -reply.status if unadvised else reply.status, time.perf_counter() - due)

    def in_turn(self, clients: int, seconds: float) -> list[Outcome]:
        end = time.perf_counter() + seconds

        def client(number: int) -> list[Outcome]:
            draw, outcomes = random.Random(f"{clients}/{number}/{seconds}"), []
            while time.perf_counter() < end:
                outcomes.append(self.send(draw.random()))
            return outcomes

        with ThreadPoolExecutor(clients) as pool:
            return [outcome for outcomes in pool.map(client, range(clients)) for outcome in outcomes]

    def at_rate(self, rate: float, seconds: float, each_tenth: Callable[[], None]) -> list[Outcome]:
        draw, outcomes, due = random.Random(0), [], time.perf_counter()
        with ThreadPoolExecutor(256) as pool:
            for _ in range(10):
                end = due + seconds / 10
                while (due := due + draw.expovariate(rate)) < end:
                    time.sleep(max(due - time.perf_counter(), 0))
                    pool.submit(lambda *args: outcomes.append(self.send(*args)), draw.random(), due)
                each_tenth()
        return outcomes


def resident(stack: Running) -> dict[str, float]:
    """Megabytes, for each service and worker with its children."""
    named = {
        entry["pid"]: entry["name"] for entry in json.loads((stack.home / "processes.json").read_bytes())
    }
    return {
        named[one.pid]: sum(part.memory_info().rss for part in (one, *one.children())) / 2**20
        for one in stack.processes()
        if named.get(one.pid, "postgres") != "postgres"
    }


def cuts(outcomes: list[Outcome]) -> dict[str, tuple[float, float]]:
    """The median and p95 in milliseconds, of each kind that succeeded and of refusals."""
    times = defaultdict(list)
    for kind, status, seconds in outcomes:
        times[kind if 200 <= status < 300 else "refused"].append(1000 * seconds)
    points = {kind: statistics.quantiles(taken, n=20) for kind, taken in times.items() if len(taken) > 1}
    return {kind: (found[9], found[18]) for kind, found in points.items()}


def report(alone: list[Outcome], loaded: list[Outcome], memory: list[dict[str, float]]) -> None:
    usual, strained = cuts(alone), cuts(loaded)
    print("\n| Median (p95) ms | One at a time | Overloaded | Ratio | Accepted |\n|---|---|---|---|---|")
    for kind in MIX:
        (median, p95), (slow, slowest) = usual[kind], strained[kind]
        share = statistics.mean(200 <= one.status < 300 for one in loaded if one.kind == kind)
        ratios = f"{slow / median:.1f} ({slowest / p95:.1f})"
        print(f"| {kind} | {median:.1f} ({p95:.1f}) | {slow:.1f} ({slowest:.1f}) | {ratios} | {share:.0%} |")
    print("| a refusal | | {:.1f} ({:.1f}) | | |".format(*strained.get("refused", (0, 0))))
    print(f"\n| Resident MB |{''.join(f' {tenth}0% |' for tenth in range(1, 11))}\n|{'---|' * 11}")
    for name in memory[0]:
        print(f"| {name} |{''.join(f' {sample[name]:.0f} |' for sample in memory)}")


def soak(stack: Running, photos: list[Path], seconds: float) -> None:
    traffic, memory = Traffic(stack, photos), list[dict[str, float]]()
    traffic.in_turn(CLIENTS, 5)
    alone = traffic.in_turn(1, 15)
    capacity = sum(200 <= outcome.status < 300 for outcome in traffic.in_turn(CLIENTS, 15)) / 15
    loaded = traffic.at_rate(2 * capacity, seconds, lambda: memory.append(resident(stack)))
    statuses = dict(Counter(outcome.status for outcome in loaded))
    print(f"It serves {capacity:.0f} requests a second, and got twice that for {seconds:.0f} s.")
    print(f"Statuses (0 is no reply, and a negative one lacked Retry-After): {statuses}")
    report(alone, loaded, memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    options = parser.parse_args()
    with temporary_stack() as stack:
        stack.follow(stack.call("POST", "/imports/starter"), "Loading the starter catalogue")
        soak(stack, sorted((options.data / "photos" / "destinations").rglob("*.jpg")), options.seconds)


if __name__ == "__main__":
    main()
