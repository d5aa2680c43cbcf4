"""The training jobs by kind. Each imports torch only when it runs, so an idle worker stays small."""

from typing import Any

from ...common.job_runner import Run


def _train_heads(run: Run) -> dict[str, Any]:
    from .training import train_heads

    return train_heads(run)


def _train_paper(run: Run) -> dict[str, Any]:
    from .training import train_paper

    return train_paper(run)


JOBS = {"profiler.train_heads": _train_heads, "profiler.train_paper": _train_paper}
