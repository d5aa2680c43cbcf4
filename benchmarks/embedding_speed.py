"""Embedding real reviews: Roamkin through its gateway, beside sentence-transformers in-process.

    python benchmarks/embedding_speed.py DATA --peer OTHER_VENV/bin/python

The other environment needs `sentence-transformers[onnx,openvino]`, which holds transformers back to a
release older than ours. Without one, this Python runs the peer's default alone. Both sides get the same
weights and allocator settings. It starts its own stack.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from roamkin.cli.launcher.processes import TUNING
from roamkin.nlp.encoders.sources import folder_named
from stack import temporary_stack
from tabular import markdown, read_rows

PEERS = {
    "default": (32, {}),
    "torch bf16, batches of 4": (4, {"model_kwargs": {"dtype": "bfloat16"}}),
    "ONNX Runtime, batches of 4": (4, {"backend": "onnx"}),
    "OpenVINO, batches of 4": (4, {"backend": "openvino"}),
}


def run_peer(python: str, **request: object) -> dict:
    command = [python, Path(__file__).with_name("embedding_peer.py")]
    ran = subprocess.run(
        command,
        input=json.dumps(request),
        env=os.environ | TUNING,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(ran.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", default=os.environ.get("PEER_PYTHON"))
    parser.add_argument("--encoder", default="google-bert/bert-base-uncased")
    parser.add_argument("--count", type=int, default=256)
    arguments = parser.parse_args()
    reviews = [row["text"] for row in read_rows(arguments.data / "reviews" / "hotels-test.csv.gz")]
    drawn = random.Random(0).sample(reviews, arguments.count + 8)
    warm_up, texts, folder = drawn[:8], drawn[8:], str(folder_named(arguments.encoder))
    with temporary_stack(ROAMKIN_REVIEW_ENCODER=arguments.encoder) as client:
        client.call("POST", "/text/embeddings", json={"texts": warm_up})
        began = time.perf_counter()
        items = client.call("POST", "/text/embeddings", json={"texts": texts})["items"]
        results = {
            "Roamkin": {"seconds": time.perf_counter() - began, "vectors": [item["vector"] for item in items]}
        }
    python = arguments.peer or sys.executable
    for name in PEERS if arguments.peer else ["default"]:
        batch, options = PEERS[name]
        results[name] = run_peer(
            python, folder=folder, options=options, batch=batch, warm_up=warm_up, texts=texts
        )

    default = results["default"]
    whole = np.array(default["whole"])
    rows = []
    for name, result in results.items():
        cosines, seconds = np.multiply(result["vectors"], default["vectors"]).sum(1), result["seconds"]
        lowest = (f"{some.min():.5f}" for some in (cosines[whole], cosines))
        rows.append((name, len(texts) / seconds, default["seconds"] / seconds, *lowest))
    headings = ["A second", "Against the default", "Lowest cosine with it", "With those cut short"]
    print(markdown([f"{len(texts)} reviews", *headings], rows, digits=1))
    print(f"The peer cuts {(~whole).sum()} short; Roamkin reads them to their end.")


if __name__ == "__main__":
    main()
