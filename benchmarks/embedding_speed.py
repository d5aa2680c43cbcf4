"""Embedding real reviews: Roamkin through its gateway, beside sentence-transformers in-process.

    python benchmarks/embedding_speed.py DATA

It starts its own stack, and needs `make peers`. Both sides get the same weights and allocator settings.
"""

import argparse
import json
import random
import time
from pathlib import Path

import numpy as np
from peers import peer
from roamkin.nlp.encoders.sources import folder_named
from stack import temporary_stack
from tabular import markdown, read_rows

PEERS = {
    "default": (32, {}),
    "torch bf16, batches of 4": (4, {"model_kwargs": {"dtype": "bfloat16"}}),
    "ONNX Runtime, batches of 4": (4, {"backend": "onnx"}),
    "OpenVINO, batches of 4": (4, {"backend": "openvino"}),
}


def run_peer(**request: object) -> dict:
    with peer("embedding_peer.py") as process:
        return json.loads(process.communicate(json.dumps(request))[0].splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--default-only", action="store_true", help="Leave out the peer's other back ends")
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
    for name in ["default"] if arguments.default_only else PEERS:
        batch, options = PEERS[name]
        results[name] = run_peer(folder=folder, options=options, batch=batch, warm_up=warm_up, texts=texts)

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
