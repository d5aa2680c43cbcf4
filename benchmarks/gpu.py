"""Each neural path on a GPU beside the CPU in fp32, in-process: how far they agree, and how long they take.

Every timed call gets texts of new lengths, as a server does.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from roamkin.common.hub import HubModel
from roamkin.common.progress import FileProgress
from roamkin.common.runtime import Runtime
from roamkin.nlp.encoders.backbone import Backbone
from roamkin.nlp.encoders.embedding import Encoder
from roamkin.nlp.models import SENTENCE_ENCODER
from roamkin.nlp.pretraining.recipe import Recipe as Pretraining
from roamkin.nlp.pretraining.training import pretrain
from roamkin.nlp.sentiment import shipped
from roamkin.nlp.sentiment.fitting import Example, fit
from roamkin.nlp.sentiment.network import Network
from roamkin.profiler.encoder import ClipEncoder
from roamkin.profiler.models import DEFAULT_ENCODER, clip_model
from roamkin.profiler.paper.classifiers import RESNET
from roamkin.profiler.paper.recipe import Recipe as FineTuning

BERT = HubModel(
    "google-bert/bert-base-uncased", "main", ("config.json", "tokenizer.json", "model.safetensors")
)
SENTENCES = (Path(shipped.__file__).parents[1] / "labels" / "narration.txt").read_text().splitlines()
Work = Callable[[int], Any]
"""From a seed to rows of numbers, or to nothing for training."""


def reviews(seed: int, number: int, longest: int = 25) -> list[list[str]]:
    draw = random.Random(seed)
    return [draw.choices(SENTENCES, k=draw.randint(2, longest)) for _ in range(number)]


def texts(seed: int, number: int, longest: int = 25) -> list[str]:
    return [" ".join(review) for review in reviews(seed, number, longest)]


def pixels(seed: int, number: int) -> Any:
    blocks = np.random.default_rng(seed).integers(0, 255, (number, 14, 14, 3), np.uint8)
    return blocks.repeat(16, axis=1).repeat(16, axis=2)


def works(runtime: Runtime, scratch: Path) -> dict[str, Work]:
    small, base = (model.path("config.json").parent for model in (SENTENCE_ENCODER, BERT))
    clip, reader = ClipEncoder(clip_model(DEFAULT_ENCODER), runtime), shipped.Shipped(runtime).reader
    bert, progress = Encoder(Backbone(base), runtime), FileProgress(scratch / "snapshot", lambda share: None)

    def train_sentiment(seed: int) -> None:
        examples = [Example(review, [1 + at % 5]) for at, review in enumerate(reviews(seed, 160))]
        fit(Network(Backbone(small)), examples, 2e-5, runtime, progress)

    def train_bert(seed: int) -> None:
        recipe = Pretraining(size="small", steps=20)
        pretrain(lambda: texts(seed, 400), bert.backbone.tokenizer, None, recipe, runtime, progress)

    def train_resnet(seed: int) -> None:
        positive = np.arange(64) % 2 == 0
        FineTuning(pixels(seed, 64).__getitem__, 3, 5, runtime).fine_tune(positive, ~positive, progress)

    return {
        "Encode 7 pictures": lambda seed: clip.pictures(pixels(seed, 7)),
        "Encode 64 pictures": lambda seed: clip.pictures(pixels(seed, 64)),
        "CLIP on 256 descriptions": lambda seed: clip.texts(texts(seed, 256, 5)),
        "BERT-base on 1 review": lambda seed: bert.encode(texts(seed, 1)),
        "BERT-base on 256 reviews": lambda seed: bert.encode(texts(seed, 256)),
        "Sentiment of 256 reviews": lambda seed: [one.logits for one in reader.read(reviews(seed, 256))],
        "Train sentiment, 10 steps": train_sentiment,
        "Pretrain a small BERT, 20 steps": train_bert,
        "Fine-tune a ResNet, 10 steps": train_resnet,
    }


def measure(work: Work) -> tuple[Any, float]:
    """The result for seed 0, and the median milliseconds for later ones."""
    result, times = work(0), []
    for seed in count(1):
        began = time.perf_counter()
        work(seed)
        times.append(time.perf_counter() - began)
        if sum(times) > 2:
            break
    return result, 1000 * statistics.median(times)


def main() -> None:
    if (gpu := Runtime.best()).device.type != "cuda":
        raise SystemExit("There is no GPU here.")
    for model in (clip_model(DEFAULT_ENCODER), SENTENCE_ENCODER, BERT, RESNET):
        model.download()
    print(f"{torch.cuda.get_device_name()} ({gpu}), {torch.get_num_threads()} CPU threads")
    print("\n| | CPU ms | GPU ms | Ratio | Largest difference |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        on_cpu, on_gpu = (
            works(one, Path(scratch)) for one in (Runtime(torch.device("cpu"), torch.float32), gpu)
        )
        for name in on_cpu:
            (exact, slow), (result, quick) = measure(on_cpu[name]), measure(on_gpu[name])
            gap = "" if exact is None else f"{np.abs(np.subtract(exact, result)).max():.4f}"
            print(f"| {name} | {slow:,.0f} | {quick:,.1f} | {slow / quick:.1f} | {gap} |", flush=True)


if __name__ == "__main__":
    main()
