"""Times an import, then each route that reads the catalogue, through the gateway.

python benchmarks/routes.py PLACES_FILE
"""

import argparse
import random
import statistics
import time
from pathlib import Path

from roamkin.common.factors import FACTORS
from stack import load, temporary_stack

ROUNDS = 20


def requests(first: str, second: str) -> dict[str, tuple[str, str, dict | None]]:
    factors = {name: random.random() for name in FACTORS}
    return {
        "one place": ("GET", f"/places/{first}", None),
        "search by name": ("GET", "/places?q=castle", None),
        "similar places": ("GET", f"/places/{first}/similar?user=pairer", None),
        "record a pair": ("POST", "/pairs", {"user": "pairer", "place": first, "similar_place": second}),
        "rate a place": ("PUT", f"/users/rater/ratings/{first}", {"rating": 4}),
        "recommend from factors": ("POST", "/recommendations", {"factors": factors}),
        "recommend from a sentence": ("POST", "/recommendations", {"text": "quiet beaches and seafood"}),
        "recommend from ratings": ("POST", "/recommendations", {"user": "rater"}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", type=Path)
    file = parser.parse_args().places
    random.seed(0)
    with temporary_stack() as client:
        for turn in ("import", "import again"):
            began = time.perf_counter()
            load(client, "places", file, "timed")
            print(f"{turn:26} {time.perf_counter() - began:6.1f} s")
        ids = [place["id"] for place in client.all("/places")]
        times: dict[str, list[float]] = {}
        for _ in range(ROUNDS):
            for name, (method, path, body) in requests(*random.sample(ids, 2)).items():
                began = time.perf_counter()
                client.call(method, path, json=body)
                times.setdefault(name, []).append(time.perf_counter() - began)
    print(f"Medians with {len(ids):,} places:")
    for name, taken in times.items():
        print(f"{name:26} {1000 * statistics.median(taken):6.0f} ms")


if __name__ == "__main__":
    main()
