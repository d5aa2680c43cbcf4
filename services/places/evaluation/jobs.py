"""The jobs that evaluate and refit."""

from collections.abc import Callable
from typing import Any

from ...common.job_runner import Run
from ...common.problems import Invalid
from ...common.versions import offer
from ..recommending.predictions import fit_shrinkage
from .holdout import FEWEST_RATINGS, Trial
from .pair_trial import try_pairs
from .rating_trial import try_ratings
from .refit import refit_blend
from .rehearsal import rehearsal


def _reporter(run: Run, start: float, share: float) -> Callable[[float], None]:
    def advance(part: float) -> None:
        if (progress := start + share * part) > run.job.progress + 0.01:
            run.save(progress, {})

    return advance


def evaluate(run: Run) -> dict[str, Any]:
    trial = Trial(**run.job.options)
    with rehearsal() as db:
        result = {
            "pairs": try_pairs(db, trial, _reporter(run, 0, 0.5)),
            "ratings": try_ratings(db, trial, _reporter(run, 0.5, 0.5)),
        }
    if not any(result.values()):
        raise Invalid(
            f"There is nothing to measure on: no pairs, and no user with {FEWEST_RATINGS} or more ratings."
        )
    return result


def refit(run: Run) -> dict[str, Any]:
    with rehearsal() as db:
        details, contest = refit_blend(db, Trial(**run.job.options), _reporter(run, 0, 0.9))
    fit_shrinkage(run.db)
    figures = {"ndcg_before": contest.current, "ndcg_after": contest.new, "adopted": contest.is_won()}
    return details | figures | offer(run.db, "blend", details, {}, contest)


JOBS = {"places.evaluate": evaluate, "places.refit": refit}
