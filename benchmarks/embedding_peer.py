"""Times sentence-transformers for embedding_speed.py, in whichever Python has its back ends.

It reads a request as JSON on standard input, and prints its answer as the last line.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path


def main() -> None:
    from sentence_transformers import SentenceTransformer

    request = json.load(sys.stdin)
    model = SentenceTransformer(request["folder"], **request["options"])
    model.encode(request["warm_up"])
    began = time.perf_counter()
    vectors = model.encode(request["texts"], batch_size=request["batch"], normalize_embeddings=True)
    seconds = time.perf_counter() - began
    whole = [len(ids) <= model.max_seq_length for ids in model.tokenizer(request["texts"])["input_ids"]]
    print(json.dumps({"seconds": seconds, "vectors": vectors.tolist(), "whole": whole}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:  # Both back ends send telemetry unless told beforehand.
        (Path(home) / "intel").mkdir()
        (Path(home) / "intel" / "openvino_telemetry").write_text("0")
        os.environ.update(HOME=home, CI="true", NNCF_CI="1", ORT_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")
        main()
