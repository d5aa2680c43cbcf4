"""The sentiment routes."""

from typing import Self

from pydantic import Field

from ...common.database import transaction
from ...common.jobs import Job, start_job
from ...common.schemas import Output
from ...common.web import routes
from ..texts import Texts, in_parts
from .options import Training
from .scale import LABELS, Label, Scores
from .weights import sentiment_model

api = routes("Sentiment")
operator_api = routes("Sentiment", only="operator")


class Sentiment(Output):
    label: Label
    scores: Scores
    model: str = Field(description="A trained model leaves languages that it has not seen to the shipped one")

    @classmethod
    def of(cls, scores: list[float], model: str) -> Self:
        return cls(label=LABELS[scores.index(max(scores))], scores=Scores.of(scores), model=model)


class Sentiments(Output):
    items: list[Sentiment]
    model: str


@api.post("/text/sentiment", responses={200: Sentiments})
def score_texts(body: Texts) -> Sentiments:
    """Say whether texts are negative, neutral or positive"""
    items = [Sentiment.of(*item) for part in in_parts("nlp.sentiment", body.texts) for item in part]
    with transaction() as db:
        return Sentiments(items=items, model=sentiment_model(db))


@operator_api.post("/text/sentiment/trainings", responses={202: Job})
def train_sentiment(body: Training) -> tuple[Job, int]:
    """Fit a model to stored reviews and their stars; it serves only if it beats the current one"""
    return start_job("nlp.train_sentiment", body.model_dump()), 202
