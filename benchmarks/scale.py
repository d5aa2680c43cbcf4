"""Search, recommendations and imports at 21,197 and 200,000 places, each beside its baseline.

    python benchmarks/scale.py WORLDS_FOLDER DATA

The worlds are those of generated.py. What this adds to them, it removes again.
"""

import argparse
import csv
import gzip
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from exact import Asker, Request, recalls
from generated import world
from roamkin.common.database import connect
from roamkin.common.factors import place_words
from roamkin.common.runtime import Runtime
from roamkin.nlp.encoders.loaded import sentence_vectors
from roamkin.places.importing import BATCH
from roamkin.places.mirror.mirror import Mirror
from roamkin.profiler.heads import Heads
from roamkin.profiler.profiler import Profiler
from sqlalchemy.orm import Session
from stack import Running, database_url, load, running, temporary_stack

SEED, ROUNDS, RECALL_ROUNDS, IMPORTED = 2027, 300, 100, 2048
BASE = "One place"
SOURCE = "timed"
WISHES = ("quiet beaches and seafood", "medieval castles", "cheap street food at night", "a spa in the hills")


def requests(stack: Running, ask: Asker) -> dict[str, Callable[[], object]]:
    def get(path: str, **query: object) -> object:
        return stack.call("GET", path, fields=query)

    def wish(**body: object) -> object:
        return stack.call("POST", "/recommendations", json=body)

    def word() -> str:
        places = ask.mirror.places
        return max(places.names[places.slot_of[ask.place()]].split(), key=len)

    return {
        BASE: lambda: get(f"/places/{ask.place()}"),
        "Similar places": lambda: get(f"/places/{ask.place()}/similar", user=ask.user()),
        "Neighbours": lambda: get(f"/users/{ask.user()}/neighbors"),
        "Recommend from factors": lambda: wish(factors=ask.factors()),
        "Recommend from factors and concepts": lambda: wish(factors=ask.factors(), concepts=ask.concepts()),
        "Recommend from liked places": lambda: wish(liked=ask.liked()),
        "Recommend from a history": lambda: wish(user=ask.user()),
        "Recommend from a sentence, with both encoders": lambda: wish(text=ask.dice.choice(WISHES)),
        "Search by name": lambda: get("/places", q=word()),
        "List places": lambda: get("/places"),
        "List countries": lambda: get("/areas"),
        "Counts": lambda: get("/counts"),
    }


def timed(calls: dict[str, Callable[[], object]]) -> dict[str, np.ndarray]:
    """Medians and p95 in milliseconds. The calls take turns in runs of thirty, after one to warm up."""
    taken = defaultdict(list)
    for _ in range(ROUNDS // 30):
        for name, call in calls.items():
            call()
            for _ in range(30):
                began = time.perf_counter()
                call()
                taken[name].append(1000 * (time.perf_counter() - began))
    return {name: np.percentile(times, [50, 95]) for name, times in taken.items()}


@contextmanager
def session(stack: Running) -> Iterator[Session]:
    engine = connect(database_url(stack.home))
    with Session(engine.execution_options(isolation_level="AUTOCOMMIT")) as db:
        yield db
    engine.dispose()


def pair_times(stack: Running, places: list[str]) -> np.ndarray:
    """Of a hundred users who each add three pairs."""
    dice, turns = np.random.default_rng(SEED), iter(range(10**6))

    def pair() -> None:
        first, second = (places[at] for at in dice.choice(len(places), 2, replace=False))
        body = {"user": f"{SOURCE}:{next(turns) % 100}", "place": first, "similar_place": second}
        stack.call("POST", "/pairs", json=body)

    times = timed({"pair": pair})["pair"]
    for job in [stack.call("DELETE", f"/users/{SOURCE}:{user}") for user in range(100)]:
        stack.follow(job, "Erasing")
    return times


def measure(home: Path) -> tuple[dict, dict, np.ndarray, int]:
    with running(home) as stack, session(stack) as db:

        def served(request: Request) -> list[str]:
            place, given = request
            if place:
                page = stack.call("GET", f"/places/{place}/similar", fields={**given, "limit": 10})
            else:
                page = stack.call("POST", "/recommendations", json=given)
            return [item["id"] for item in page["items"]]

        ask = Asker(Mirror.read(db), SEED)
        times = timed(requests(stack, ask))
        memory = sum(process.memory_full_info().pss for process in stack.processes()) // 2**20
        return times, dict(recalls(db, ask, served, RECALL_ROUNDS)), pair_times(stack, ask.places), memory


def import_times(data: Path) -> tuple[float, float, np.ndarray]:
    """An import and the bare encoders on the same text; then pairs, in that stack with no other users."""
    with gzip.open(data / "wikivoyage" / "places.csv.gz", "rt", newline="") as file:
        rows = list(csv.DictReader(file))
    rows = [rows[at] for at in np.random.default_rng(SEED).choice(len(rows), BATCH + IMPORTED, replace=False)]
    profiler, taken = Profiler(Heads.load(), Runtime.best()), {}
    with temporary_stack() as stack, tempfile.NamedTemporaryFile("w", suffix=".csv", newline="") as file:
        for part in (rows[:BATCH], rows[BATCH:]):  # The first part only warms both up.
            texts = [place_words(row["name"], row["type"], row["description"]) for row in part]
            began = time.perf_counter()
            for batch in (texts[start : start + BATCH] for start in range(0, len(texts), BATCH)):
                profiler.score_texts(batch, sentence_vectors(batch))
            taken["bare"] = time.perf_counter() - began
            file.seek(0)
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(part)
            file.flush()
            began = time.perf_counter()
            load(stack, "places", Path(file.name), SOURCE)
            taken["import"] = time.perf_counter() - began
        return (
            taken["import"],
            taken["bare"],
            pair_times(stack, [place["id"] for place in stack.all("/places")]),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", type=Path)
    parser.add_argument("data", type=Path)
    given = parser.parse_args()
    small, small_recalls, _, small_memory = measure(world("wikivoyage", given.worlds, given.data))
    large, large_recalls, many, large_memory = measure(world("generated", given.worlds, given.data))
    print("| Median / p95, ms | 21,197 places | 200,000 places | p95 over one place's | p95 over 21,197's |")
    print("|---|---|---|---|---|")
    for name, (median, p95) in large.items():
        times = f"{small[name][0]:.1f} / {small[name][1]:.1f} | {median:.1f} / {p95:.1f}"
        print(f"| {name} | {times} | {p95 / large[BASE][1]:.1f}x | {p95 / small[name][1]:.1f}x |")
    print("\n| Top-ten recall against an exact scan | 21,197 places | 200,000 places |\n|---|---|---|")
    for name, recall in large_recalls.items():
        print(f"| {name} | {small_recalls[name]:.3f} | {recall:.3f} |", flush=True)
    imported, bare, few = import_times(given.data)
    print("\n| Work | Time | Beside | Time | Ratio |\n|---|---|---|---|---|")
    print(
        f"| A pair at 100,000 users | {many[0]:.1f} ms | at 100 | {few[0]:.1f} ms | {many[0] / few[0]:.2f}x |"
    )
    beside = f"the bare encoders | {bare:.1f} s | {imported / bare:.2f}x"
    print(f"| Importing {IMPORTED:,} places | {imported:.1f} s | {beside} |")
    print(f"\nThe stack holds {small_memory:,} MB with 21,197 places and {large_memory:,} MB with 200,000.")


if __name__ == "__main__":
    main()
