"""Embedding real reviews: Roamkin through its gateway, beside sentence-transformers in-process.

    python benchmarks/embedding_speed.py DATA/reviews/hotels-test.csv.gz --peer OTHER_VENV/bin/python

The other environment needs `sentence-transformers[onnx,openvino]`, which holds transformers back to a
release older than ours. Both sides get the same weights and allocator settings. It starts its own stack.
"""

import argparse
import json
import os
import random
import subprocess
import time
from pathlib import Path

import numpy as np
from roamkin.cli.launcher.processes import TUNING
from roamkin.common.tables import Columns, read_table
from roamkin.nlp.encoders.sources import folder_named
from stack import temporary_stack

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
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--encoder", default="google-bert/bert-base-uncased")
    parser.add_argument("--count", type=int, default=256)
    arguments = parser.parse_args()
    table = read_table(
        arguments.reviews.name, arguments.reviews.read_bytes(), Columns({"text": ()}, ["text"])
    )
    drawn = [row.fields["text"] for row in random.Random(0).sample(table.rows, arguments.count + 8)]
    warm_up, texts, folder = drawn[:8], drawn[8:], str(folder_named(arguments.encoder))
    os.environ["ROAMKIN_REVIEW_ENCODER"] = arguments.encoder
    with temporary_stack() as client:
        client.call("POST", "/text/embeddings", json={"texts": warm_up})
        began = time.perf_counter()
        items = client.call("POST", "/text/embeddings", json={"texts": texts})["items"]
        results = {
            "Roamkin": {"seconds": time.perf_counter() - began, "vectors": [item["vector"] for item in items]}
        }
    for name, (batch, options) in PEERS.items():
        results[name] = run_peer(
            arguments.peer, folder=folder, options=options, batch=batch, warm_up=warm_up, texts=texts
        )

    default = results["default"]
    whole = np.array(default["whole"])
    print(f"{len(texts)} reviews. The peer cuts {(~whole).sum()} short; Roamkin reads them to their end.")
    for name, result in results.items():
        cosines = np.multiply(result["vectors"], default["vectors"]).sum(1)
        print(
            f"{name:28} {len(texts) / result['seconds']:5.1f} a second, "
            f"{default['seconds'] / result['seconds']:4.1f} times the default; "
            f"lowest cosine {cosines[whole].min():.4f}, or {cosines.min():.4f} with those cut short"
        )


if __name__ == "__main__":
    main()
