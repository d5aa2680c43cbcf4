"""How the shipped model is made from the corpora."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from ...common.progress import FileProgress
from ...common.runtime import Runtime
from ..encoders.backbone import Backbone
from ..languages import language_of
from ..models import SENTIMENT_ENCODER
from ..sentences import sentences
from .corpora import Labelled, all_labelled, narration
from .fitting import Example, add_adapters, fit, learned
from .metrics import Calibration
from .network import Network
from .reading import Reader
from .shipped import Mixing
from .weights import ADAPTERS, MIXING
from .wording import Wording, can_read

RANK, FIRST_BLOCK = 64, 3
RATE, FINISHING_RATE = 5e-4, 2e-4
SHOWINGS: dict[str, tuple[float, float, float, float, float]] = {
    "hotels": (0.6, 0.85, 1, 0.5, 0.28),
    "restaurants-en": (1, 2, 3, 1, 0.6),
    "restaurants-fr": (2, 2, 3, 1, 0.45),
    "booking-halves": (0.8, 0.8, 0.8, 0.8, 0.8),
    "written-attractions": (3, 3, 3, 3, 3),
    "written-emoji": (0, 0, 0, 0, 0),
}
"""How often a review of one to five stars is seen. Most are positive, and those teach the least."""
OTHER_SHOWINGS = 2


def lessons(corpora: Sequence[Labelled]) -> list[Example]:
    draw = random.Random(0)
    chosen = []
    for one in corpora:
        if one.part == "fit":
            rates = SHOWINGS.get(one.corpus)
            showings = rates[one.example.stars[0] - 1] if rates else OTHER_SHOWINGS
            chosen += [one.example] * int(showings + draw.random())
    return chosen + [Example([], [3])] * 30


def finishing_lessons(corpora: Sequence[Labelled]) -> list[Example]:
    """What real reviews do not teach: emoji, and that one verdict outweighs any amount of narration."""
    draw, plain = random.Random(1), narration()
    written = [one for one in corpora if one.part == "fit" and one.corpus.startswith("written")]
    chosen = [one.example for one in written for _ in range(4 if one.corpus == "written-emoji" else 1)]
    for one in draw.sample([one for one in written if one.language == "en"], 450):
        story = draw.choices(draw.sample(plain, draw.choice([1, 3, 30])), k=draw.randint(6, 42))
        at = draw.choice([0, len(story), len(story), len(story) // 2])
        chosen.append(Example([*story[:at], *one.example.sentences, *story[at:]], one.example.stars))
    return chosen + draw.sample(lessons(corpora), 1600)


def fit_mixing(reader: Reader, corpora: Sequence[Labelled]) -> Mixing:
    """The wording model, and the calibrations, which are fitted on texts that neither model has seen."""
    starred = [one for one in corpora if one.example.stars]
    seen = [one for one in starred if one.part == "fit" and can_read(one.text, one.language)]
    wording = Wording.fit([one.text for one in seen], [one.label for one in seen])
    held = [one for one in starred if one.part == "tune"]
    classes = np.array([one.label for one in held])
    logits = np.array([reading.logits for reading in reader.read([sentences(one.text) for one in held])])
    legible = np.array([can_read(one.text, language_of(one.text)) for one in held])
    worded = wording.logits([one.text for one in held])
    return Mixing(
        wording,
        Calibration.fit(classes, logits),
        Calibration.fit(classes[legible], logits[legible], worded[legible]),
    )


def refit(folder: Path, out: Path, show: Callable[[float], object]) -> None:
    corpora, runtime = all_labelled(folder), Runtime.best()
    SENTIMENT_ENCODER.download()
    encoder = SENTIMENT_ENCODER.path("config.json").parent
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    network = Network(Backbone(encoder))
    add_adapters(network, RANK, FIRST_BLOCK)
    first, second = out / "snapshot-1", out / "snapshot-2"
    fit(network, lessons(corpora), RATE, runtime, FileProgress(first, lambda share: show(0.9 * share)))
    before = learned(network)
    finishing = FileProgress(second, lambda share: show(0.9 + 0.1 * share))
    fit(network, finishing_lessons(corpora), FINISHING_RATE, runtime, finishing)
    # Half way between the two keeps the first's accuracy on real reviews and most of what the second learnt.
    halfway = {name: (before[name] + after) / 2 for name, after in learned(network).items()}
    (out / ADAPTERS).write_bytes(save(halfway))
    fit_mixing(Reader(encoder, halfway, runtime), corpora).save(out / MIXING)
    for snapshot in (first, second):
        snapshot.unlink(missing_ok=True)
