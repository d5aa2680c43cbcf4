"""How long a second `roamkin up` takes, and how much memory the idle stack holds.

python benchmarks/start_up.py DATA
"""

import argparse
import csv
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from roamkin.cli.client import upload
from roamkin.nlp.encoders.sources import folder_named
from stack import Running, load, running
from tabular import read_rows

RUNS = 3
ENCODER = "google-bert/bert-base-uncased"
"""The review encoder. It has the shape of the default one, which not every mirror of the hub holds."""
IDLE_SECONDS = 5
"""Set for the stack in place of the default, which would only make the wait longer."""
KINDS: dict[str | tuple[str, ...], str] = {
    "profiler-interactive": "The interactive profiler worker",
    "nlp-interactive": "The interactive nlp worker",
    ("-batch", "-training"): "The five other workers",
    ("gateway", "profiler", "places", "nlp"): "The four services",
    ("postgres", "redis"): "Postgres and Redis",
}
LAUNCHER = "The launcher and its fork server"
LOAD_THE_MODELS = """
import json, os, sys, torch
from open_clip import CLIP
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import AutoModel
from roamkin.nlp.models import SENTENCE_ENCODER
from roamkin.profiler.models import DEFAULT_ENCODER, clip_model

clip = clip_model(DEFAULT_ENCODER)
config = json.loads(clip.path("open_clip_config.json").read_bytes())
CLIP(**config["model_cfg"]).load_state_dict(load_file(clip.path("open_clip_model.safetensors")))
Tokenizer.from_file(str(clip.path("tokenizer.json")))
for folder in (SENTENCE_ENCODER.path("config.json").parent, sys.argv[1]):
    AutoModel.from_pretrained(folder)
    Tokenizer.from_file(f"{folder}/tokenizer.json")
os._exit(0)
"""


def seconds_to_load_models() -> float:
    command = [sys.executable, "-c", LOAD_THE_MODELS, folder_named(ENCODER)]
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def seconds_until_ready(home: Path) -> float:
    began = time.perf_counter()
    with running(home):
        return time.perf_counter() - began


def seconds_for_help() -> float:
    began = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("roamkin"), "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


def memory(stack: Running) -> dict[str, float]:
    """Gigabytes of PSS, which counts a shared page once in all, by kind of process."""
    names = {
        entry["pid"]: entry["name"] for entry in json.loads((stack.home / "processes.json").read_bytes())
    }
    sizes = dict.fromkeys([*KINDS.values(), LAUNCHER], 0.0)
    for process in stack.processes():
        with suppress(psutil.NoSuchProcess):
            name = names.get(process.pid) or names.get(process.ppid(), "")
            kind = next((kind for ending, kind in KINDS.items() if name.endswith(ending)), LAUNCHER)
            sizes[kind] += process.memory_full_info().pss / 1e9
    return sizes | {"**All**": sum(sizes.values())}


def settled(stack: Running) -> dict[str, float]:
    while any(job["state"] in ("queued", "running") for job in stack.all("/jobs")):
        time.sleep(1)
    time.sleep(IDLE_SECONDS + 7)
    return memory(stack)


def use(stack: Running, data: Path) -> None:
    """An import of places and of reviews, a training job, and a traveller's profile."""
    load(stack, "places", data / "reviews/hotels-places.csv", "hotels")
    rows = [row for row in read_rows(data / "reviews/hotels-test.csv.gz") if len(row["text"]) < 900]
    writer = csv.DictWriter(reviews := io.StringIO(), rows[0])
    writer.writeheader()
    for stars in ((1, 2), (3,), (4, 5)):
        writer.writerows([row for row in rows if float(row["stars"]) in stars][:60])
    form = {"file": ("reviews.csv", reviews.getvalue()), "source": "hotels"}
    stack.follow(stack.call("POST", "/imports/reviews", fields=form), "Importing reviews")
    stack.follow(stack.call("POST", "/text/sentiment/trainings", json={"method": "paper"}), "Training")
    photos = sorted((data / "photos/destinations").rglob("*.jpg"))[:7]
    stack.call("POST", "/profiles", fields=[("pictures", upload(photo)) for photo in photos])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        with running(
            home, ROAMKIN_REVIEW_ENCODER=ENCODER, ROAMKIN_WORKER_IDLE_SECONDS=str(IDLE_SECONDS)
        ) as stack:
            fresh = settled(stack)
            use(stack, data)
            used = settled(stack)
        timed: dict[str, Callable[[], float]] = {
            "A Python that imports torch and loads the three models": seconds_to_load_models,
            "A second `roamkin up`, until ready": lambda: seconds_until_ready(home),
            "`roamkin --help`": seconds_for_help,
        }
        runs = [[measure() for measure in timed.values()] for _ in range(RUNS)]
    medians = [statistics.median(seconds) for seconds in zip(*runs, strict=True)]
    print(f"| Median of {RUNS} | Seconds | Against the first |\n|---|---|---|")
    for name, seconds in zip(timed, medians, strict=True):
        print(f"| {name} | {seconds:.2f} | {seconds / medians[0]:.2f}x |")
    print("\n| Idle memory (PSS), GB | Fresh | After an import and training |\n|---|---|---|")
    for kind in fresh:
        print(f"| {kind} | {fresh[kind]:.2f} | {used[kind]:.2f} |")


if __name__ == "__main__":
    main()
