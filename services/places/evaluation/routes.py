"""The routes that start an evaluation or a refit."""

from ...common.jobs import Job, start_job
from ...common.web import routes
from .holdout import Trial

operator_api = routes("Evaluation", only="operator")


@operator_api.post("/evaluations/places", responses={202: Job})
def evaluate_places(body: Trial) -> tuple[Job, int]:
    """Measure the recommender on held-out pairs and ratings"""
    return start_job("places.evaluate", body.model_dump()), 202


@operator_api.post("/refits/places", responses={202: Job})
def refit_places(body: Trial) -> tuple[Job, int]:
    """Refit the blend's weights on this system's ratings, and keep them if they do better"""
    return start_job("places.refit", body.model_dump()), 202
