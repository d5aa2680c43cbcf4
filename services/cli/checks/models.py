"""Whether the neural models are on this machine, and what they would run on."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

lazy from huggingface_hub import constants

from ...common.problems import Problem
from ...common.settings import settings
from .findings import Finding, fault, ok, warning
lazy from ...common.runtime import Runtime
lazy from ...nlp.models import SENTENCE_ENCODER
lazy from ...profiler.heads import Heads
lazy from ...profiler.models import clip_model


def check_libraries() -> Iterator[Finding]:
    if missing := [name for name in ("torch", "open_clip", "transformers") if not find_spec(name)]:
        advice = 'To run the profiler or nlp here, install Roamkin with its "all" extra, as roamkin[all].'
        yield warning("models", f"{missing[0]} is not installed.", advice)
    else:
        yield from check_models()
        yield from check_device()


def check_models() -> Iterator[Finding]:
    try:
        needed = (clip_model(Heads.load().encoder), SENTENCE_ENCODER)
    except Problem as problem:
        yield fault("models", problem.detail, "Correct ROAMKIN_PROFILER_HEADS, or unset it.")
        return
    for model in needed:
        try:
            for file in model.files:
                model.path(file)
        except Problem:
            detail = f"{model.name} is not in {constants.HF_HUB_CACHE}."
            if constants.HF_HUB_OFFLINE:
                yield fault(
                    "models", detail, "Unset HF_HUB_OFFLINE, or copy that folder from another machine."
                )
            else:
                yield warning("models", detail, "The next start downloads it, which needs the network.")
        else:
            yield ok("models", f"{model.name} is downloaded.")


def check_device() -> Iterator[Finding]:
    runtime = Runtime.best()
    detail = f"Models run here as {runtime}, with {len(os.sched_getaffinity(0))} cores."
    if runtime.device.type == "cpu" and settings().device == "auto" and Path("/dev/nvidiactl").exists():
        advice = (
            "Check the driver with nvidia-smi, and that torch is a CUDA build. Or set ROAMKIN_DEVICE=cpu."
        )
        yield warning("device", f"{detail} There is an NVIDIA GPU, but torch cannot use it.", advice)
    else:
        yield ok("device", detail)
