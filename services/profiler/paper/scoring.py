"""`method=paper`, in the service and in its workers."""

from typing import Any

from ...common.broker import Call
from ...common.problems import Problem
from ..pictures import Pixels
from ..scored import Scored

LOADING_PATIENCE = 120
"""Seconds. The first request after a change waits for a worker to fetch some 230 MB of weights."""


def score_by_paper(pixels: Pixels) -> Scored:
    scored = Call("profiler.score_by_paper", pixels.tobytes(), patience=LOADING_PATIENCE).result()
    if scored is None:
        raise Problem(
            409,
            "method=paper needs the paper's seven fine-tuned ResNet-50s, and none serve here. "
            "Train them on labelled pictures with `roamkin train pictures FOLDER --method paper`.",
        )
    return Scored.model_validate(scored)


def as_scored(model: str, factors: list[list[float]]) -> dict[str, Any]:
    """The classifiers name no concepts, and take every picture for a travel picture."""
    nothing: list[list[Any]] = [[] for _ in factors]
    return Scored(
        model=model, factors=factors, concepts=nothing, sights=nothing, says_little=[False] * len(factors)
    ).model_dump()
