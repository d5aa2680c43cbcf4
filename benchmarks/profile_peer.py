"""For profile_speed.py, in the peers' Python: our encoder in ONNX Runtime fp32, after plain decoding.

It takes the encoder's folder and the photos. For each line on standard input, it prints the seconds of a run.
"""

import io
import os
import sys
import time
from pathlib import Path

import open_clip
import torch
from PIL import Image


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It sends some unless told before it starts.
    import onnxruntime

    folder, *paths = sys.argv[1:]
    photos = [Path(path).read_bytes() for path in paths]
    clip, _, prepare = open_clip.create_model_and_transforms(f"local-dir:{folder}")
    graph, example = io.BytesIO(), (torch.zeros(len(photos), 3, 224, 224),)
    torch.onnx.export(clip.visual.eval(), example, graph, input_names=["pictures"], dynamo=False)
    session = onnxruntime.InferenceSession(graph.getvalue(), providers=["CPUExecutionProvider"])
    for _ in sys.stdin:
        began = time.perf_counter()
        batch = torch.stack([prepare(Image.open(io.BytesIO(content))) for content in photos])
        session.run(None, {"pictures": batch.numpy()})
        print(time.perf_counter() - began, flush=True)


if __name__ == "__main__":
    main()
