"""How the shipped model is made from the corpora."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch

from ...common.progress import Progress
from ...common.runtime import Runtime
from ..encoders.backbone import Backbone
from .corpora import Labelled
from .fitting import Example, add_adapters, fit, learned
from .network import Network

RANK, FIRST_BLOCK, RATE = 64, 3, 5e-4
SHOWINGS: dict[str, tuple[float, float, float, float, float]] = {
    "hotels": (0.6, 0.85, 1, 0.5, 0.28),
    "restaurants-en": (1, 2, 3, 1, 0.6),
    "restaurants-fr": (2, 2, 3, 1, 0.45),
    "booking-halves": (0.8, 0.8, 0.8, 0.8, 0.8),
    "written-attractions": (3, 3, 3, 3, 3),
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


def fit_adapters(
    encoder: Path, corpora: Sequence[Labelled], runtime: Runtime, progress: Progress
) -> dict[str, torch.Tensor]:
    torch.manual_seed(0)
    network = Network(Backbone(encoder))
    add_adapters(network, RANK, FIRST_BLOCK)
    fit(network, lessons(corpora), RATE, runtime, progress)
    return learned(network)
