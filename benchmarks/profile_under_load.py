"""How long a profile of seven phone JPEGs takes while an import and a training job run, beside idle.

    python benchmarks/profile_under_load.py DATA

It starts its own stack. The import is of the Wikivoyage places, and the training is BERT's pretraining.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from phone_photos import phone_paths, profile
from roamkin.cli.client import Client, upload
from stack import temporary_stack
from tabular import markdown, read_rows

PATIENCE = 300


def milliseconds(call: Callable[[], object], rounds: int) -> list[float]:
    """With uneven pauses, so that each call finds the jobs hard at work."""
    taken, pauses = [], random.Random(0)
    for _ in range(rounds):
        time.sleep(pauses.uniform(0.1, 0.3))
        began = time.perf_counter()
        call()
        taken.append(1000 * (time.perf_counter() - began))
    return taken


def start_jobs(client: Client, data: Path) -> list[str]:
    places = {"file": upload(data / "wikivoyage" / "places.csv.gz"), "source": "wikivoyage"}
    texts = [" ".join(row["text"].split()) for row in read_rows(data / "reviews" / "restaurants-en.csv.gz")]
    corpus = {"file": ("reviews.txt", "\n\n".join(texts).encode()), "vocabulary": "4000", "steps": "20000"}
    return [
        client.call("POST", path, fields=fields)["id"]
        for path, fields in (("/imports/places", places), ("/text/encoder/pretraining", corpus))
    ]


def progress(client: Client, jobs: list[str]) -> np.ndarray:
    found = [client.call("GET", f"/jobs/{job}") for job in jobs]
    if ended := [job for job in found if job["state"] not in ("queued", "running")]:
        sys.exit(f"{ended[0]['kind']} is {ended[0]['state']} too soon ({ended[0]['error']}).")
    return np.array([job["progress"] for job in found])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=100)
    arguments = parser.parse_args()
    photos = list(map(upload, phone_paths(arguments.data)))
    with temporary_stack() as client:
        idle = milliseconds(lambda: profile(client, photos), arguments.rounds + 3)[3:]
        jobs, deadline = start_jobs(client, arguments.data), time.monotonic() + PATIENCE
        while not (before := progress(client, jobs)).all():
            if time.monotonic() > deadline:
                sys.exit("The jobs did not get under way.")
            time.sleep(0.5)
        busy = milliseconds(lambda: profile(client, photos), arguments.rounds)
        importing, training = progress(client, jobs) - before
    calm, loaded = np.percentile([idle, busy], [50, 95], axis=1).T
    rows = [("Idle, ms", *calm), ("During both jobs, ms", *loaded), ("Ratio", *(loaded / calm))]
    print(markdown([f"{arguments.rounds} profiles", "Median", "p95"], rows, digits=2))
    print(f"Meanwhile the import advanced by {importing:.1%}, and the training by {training:.1%}.")


if __name__ == "__main__":
    main()
