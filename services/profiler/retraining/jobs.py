"""The training jobs by kind. Each imports torch only when it runs, so an idle worker stays small."""

from typing import Any

from ...common.job_runner import Run
lazy from .training import train_heads, train_paper


def _train_heads(run: Run) -> dict[str, Any]:
    return train_heads(run)


def _train_paper(run: Run) -> dict[str, Any]:
    return train_paper(run)


JOBS = {"profiler.train_heads": _train_heads, "profiler.train_paper": _train_paper}
