"""For profile_speed.py: our encoder as open_clip has it, in ONNX Runtime fp32, after plain decoding."""

import io
import os
from collections.abc import Callable

import numpy as np
import open_clip
import torch
from phone_photos import Photos
from PIL import Image
from roamkin.common.arrays import unit
from roamkin.profiler.heads import Heads
from roamkin.profiler.models import clip_model


def onnx_pipeline(heads: Heads) -> Callable[[Photos], np.ndarray]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It sends some unless told before it starts.
    import onnxruntime

    folder = clip_model(heads.encoder).path("open_clip_config.json").parent
    clip, _, prepare = open_clip.create_model_and_transforms(f"local-dir:{folder}")
    graph = io.BytesIO()
    example = (torch.zeros(7, 3, 224, 224),)
    torch.onnx.export(clip.visual.eval(), example, graph, input_names=["pictures"], dynamo=False)
    session = onnxruntime.InferenceSession(graph.getvalue(), providers=["CPUExecutionProvider"])

    def profile(photos: Photos) -> np.ndarray:
        batch = torch.stack([prepare(Image.open(io.BytesIO(content))) for _, content in photos])
        [vectors] = session.run(None, {"pictures": batch.numpy()})
        return heads.picture.factors(unit(vectors), heads.bank).mean(axis=0)

    return profile
