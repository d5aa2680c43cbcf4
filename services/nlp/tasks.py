"""The nlp worker. Its tasks import torch only when they run, so a worker with nothing to do stays small."""

from functools import cache
from typing import Any

from ..common.arrays import Encoded
from ..common.database import transaction
from ..common.job_runner import Handler, serve_jobs
from ..common.memory import release_memory
from ..common.reviews import ANALYSIS_JOB
from ..common.workers import worker_app
from .encoders.choice import review_encoder
from .encoders.switching import switch_encoder
from .pretraining.job import train_encoder
from .reviews.waiting import catch_up
from .study.clustering import cluster_photos
from .topics.finding import topics_of_reviews, topics_of_texts
lazy from .encoders.loaded import registered_encoder, sentence_vectors
lazy from .reviews.analysis import analyse
lazy from .sentiment.trained import score, served
lazy from .sentiment.training import train_sentiment
lazy from .synonyms.embedding import embed_vocabulary, encode_words

JOBS: dict[str, Handler] = {
    # The lambdas keep torch from loading until a job needs it.
    ANALYSIS_JOB: lambda run: analyse(run),
    "nlp.embed_vocabulary": lambda run: embed_vocabulary(run),
    "nlp.train_sentiment": lambda run: train_sentiment(run),
    "nlp.switch_encoder": switch_encoder,
    "nlp.train_encoder": train_encoder,
    "nlp.cluster_photos": cluster_photos,
    "nlp.text_topics": topics_of_texts,
    "nlp.review_topics": topics_of_reviews,
}


@cache
def warm_up() -> None:
    texts = ["A first text is slow."]
    with transaction() as db:
        version = review_encoder(db)
        catch_up(db)
    embed(texts)
    sentiment(texts)
    encode(texts, version.id)
    release_memory()


app = worker_app("nlp", warm_up)
serve_jobs(app, "nlp", JOBS)


@app.task(name="nlp.embed")
def embed(texts: list[str]) -> dict[str, Any]:
    return sentence_vectors(texts).pack()


@app.task(name="nlp.encode")
def encode(texts: list[str], version_id: str) -> dict[str, Any]:
    return Encoded(registered_encoder(version_id).encode(texts), version_id).pack()


@app.task(name="nlp.encode_vocabulary")
def encode_vocabulary(version_id: str, start: int, end: int) -> dict[str, Any]:
    return encode_words(version_id, start, end)


@app.task(name="nlp.sentiment")
def sentiment(texts: list[str]) -> list[tuple[list[float], str]]:
    scored = score(texts, served())
    return list(zip(scored.scores.tolist(), scored.models, strict=True))
