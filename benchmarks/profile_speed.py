"""Seven phone JPEGs to a profile: Roamkin through its gateway, beside the paper's pipeline in-process.

    python benchmarks/profile_speed.py PHOTO.jpg ...

It starts its own stack. The photos are repeated to make seven. For the figure without bf16, run it
with ROAMKIN_PRECISION=fp32.
"""

import argparse
import io
import itertools
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from roamkin.cli.client import upload
from roamkin.cli.launcher.processes import TUNING
from roamkin.common.factors import FACTORS
from roamkin.common.runtime import Runtime
from roamkin.profiler.heads import Heads
from roamkin.profiler.pictures import read_pictures
from roamkin.profiler.profiler import Profiler
from stack import temporary_stack
from torchvision import models, transforms

Photos = list[tuple[str, bytes]]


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
    def profile(photos: Photos) -> torch.Tensor:
        batch = torch.stack(
            [prepare(Image.open(io.BytesIO(content)).convert("RGB")) for _, content in photos]
        )
        return torch.stack([classifier(batch).softmax(dim=1)[:, 1].mean() for classifier in classifiers])

    return profile


def in_fp32(photos: Photos) -> np.ndarray:
    profiler = Profiler(Heads.load(), Runtime(torch.device("cpu"), torch.float32))
    pixels = read_pictures([(name, io.BytesIO(content)) for name, content in photos])
    return np.array(profiler.score_pictures(pixels)["factors"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    photos = list(itertools.islice(itertools.cycle(map(upload, arguments.photos)), 7))
    form = [("pictures", photo) for photo in photos]
    paper = papers_pipeline()
    with temporary_stack() as client:
        contenders = {
            "paper": lambda: paper(photos),
            "roamkin": lambda: client.call("POST", "/profiles", fields=form),
        }
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(arguments.rounds + 2):
            for name, run in contenders.items():
                time.sleep(0.3)  # Lets the other's threads stop spinning.
                began = time.perf_counter()
                run()
                times[name].append(1000 * (time.perf_counter() - began))
        served = [
            [picture["factors"][name] for name in FACTORS] for picture in contenders["roamkin"]()["pictures"]
        ]
    medians = {name: statistics.median(taken[2:]) for name, taken in times.items()}
    print(
        f"{sum(len(content) for _, content in photos) / 2**20:.1f} MB of photos; Roamkin on {Runtime.best()}"
    )
    for name, taken in times.items():
        print(f"{name:8} median {medians[name]:5.0f} ms, from {min(taken[2:]):.0f} to {max(taken[2:]):.0f}")
    print(f"{medians['paper'] / medians['roamkin']:.1f} times as fast")
    drift = np.array(served) - in_fp32(photos)
    print(f"Largest difference from fp32: {abs(drift.mean(axis=0)).max():.4f} in the profile")
    print(f"Largest difference from fp32: {abs(drift).max():.4f} in one picture")


if __name__ == "__main__":
    if not TUNING.items() <= os.environ.items():  # The paper's pipeline gets our allocator settings too.
        os.execve(sys.executable, [sys.executable, *sys.argv], {**os.environ, **TUNING})
    main()
