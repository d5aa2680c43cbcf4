"""Seven phone JPEGs to a profile: Roamkin through its gateway, beside two pipelines in-process.

    python benchmarks/profile_speed.py DATA

It starts its own stack, and needs `make peers`. For the figures without bf16 or int8, run it with
ROAMKIN_PRECISION=fp32.
"""

import argparse
import io
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from peers import peer
from phone_photos import Photos, phone_paths, profile
from PIL import Image
from roamkin.cli.client import upload
from roamkin.cli.launcher.processes import tune
from roamkin.common.factors import FACTORS
from roamkin.common.runtime import Runtime
from roamkin.profiler.heads import Heads
from roamkin.profiler.models import DEFAULT_ENCODER, clip_model
from roamkin.profiler.pictures import read_pictures
from roamkin.profiler.profiler import Profiler
from stack import temporary_stack
from tabular import markdown
from torchvision import models, transforms

PAPER, ONNX, OURS = "The paper's pipeline", "Our encoder in ONNX Runtime", "Roamkin, through the gateway"


def papers_pipeline() -> Callable[[Photos], torch.Tensor]:
    """Full decoding, then seven fp32 ResNet-50s. Its weights are unpublished, and do not affect the time."""
    classifiers = [models.resnet50(num_classes=2).eval() for _ in FACTORS]
    prepare = transforms.Compose(
        [
            transforms.Resize(256),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
        ]
    )

    @torch.inference_mode()
    def score(photos: Photos) -> torch.Tensor:
        batch = torch.stack(
            [prepare(Image.open(io.BytesIO(content)).convert("RGB")) for _, content in photos]
        )
        return torch.stack([classifier(batch).softmax(dim=1)[:, 1].mean() for classifier in classifiers])

    return score


def seconds_of(run: Callable[[Photos], object], photos: Photos) -> float:
    began = time.perf_counter()
    run(photos)
    return time.perf_counter() - began


def seconds_of_peer(process: subprocess.Popen[str]) -> float:
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def in_fp32(photos: Photos) -> np.ndarray:
    profiler = Profiler(Heads.load(), Runtime(torch.device("cpu"), torch.float32))
    pixels = read_pictures([(name, io.BytesIO(content)) for name, content in photos])
    return np.array(profiler.score_pictures(pixels)["factors"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--photo", action="append", type=Path, help="in place of the two under DATA")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    paths = phone_paths(arguments.data, arguments.photo)
    photos, encoder = list(map(upload, paths)), clip_model(DEFAULT_ENCODER)
    with (
        temporary_stack() as client,
        peer("profile_peer.py", encoder.path("open_clip_config.json").parent, *paths) as onnx,
    ):
        contenders = {
            PAPER: partial(seconds_of, papers_pipeline(), photos),
            ONNX: partial(seconds_of_peer, onnx),
            OURS: partial(seconds_of, partial(profile, client), photos),
        }
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(arguments.rounds + 2):
            for name, run in contenders.items():
                time.sleep(0.3)  # Lets the others' threads stop spinning.
                times[name].append(1000 * run())
        pictures = profile(client, photos)["pictures"]
    medians = {name: statistics.median(taken[2:]) for name, taken in times.items()}
    rows = [
        (name, medians[name], min(taken[2:]), max(taken[2:]), medians[name] / medians[OURS])
        for name, taken in times.items()
    ]
    size = sum(len(content) for _, content in photos) / 2**20
    print(
        markdown([f"Seven photos, {size:.1f} MB", "Median, ms", "Least", "Most", "Against Roamkin"], rows, 1)
    )
    drift = np.array([[one["factors"][name] for name in FACTORS] for one in pictures]) - in_fp32(photos)
    print(
        f"Roamkin ran on {Runtime.best()}. Its factors differ from fp32's by up to "
        f"{abs(drift.mean(axis=0)).max():.3f} in their mean, and {abs(drift).max():.3f} in one picture."
    )


if __name__ == "__main__":
    tune()  # The other pipelines get our allocator settings too.
    main()
