"""The profiler worker."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from ..common.arrays import Encoded
from ..common.database import transaction
from ..common.job_runner import serve_jobs
from ..common.logs import log
from ..common.memory import release_memory
from ..common.workers import worker_app
from .batching import ModelThread
from .corrections import jobs as correction_jobs
from .gallery import jobs as gallery_jobs
from .gallery.albums import albums_of
from .paper.scoring import as_scored
from .pictures import SIDE, Pixels
from .retraining import jobs as retraining_jobs
from .retraining.serving import classifiers, profiler

model_thread = ModelThread(lambda pixels: profiler().score_pictures(pixels))
text_thread = ThreadPoolExecutor(1, "text")
"""So that a sentence does not wait behind pictures."""


@cache
def warm_up() -> None:
    model_thread.run(_load)
    release_memory()


def _load() -> None:
    loaded = profiler()
    loaded.score_pictures(np.zeros((7, SIDE, SIDE, 3), np.uint8))
    bridge = loaded.heads.bridge
    loaded.score_texts(
        ["a first text is slow", "un premier texte est lent"],
        Encoded(bridge.anchors[:2], bridge.meaning_model),
    )
    log.info("model loaded", model=loaded.heads.model, runtime=str(loaded.encoder.runtime))


app = worker_app("profiler", warm_up)
serve_jobs(app, "profiler", correction_jobs.JOBS | gallery_jobs.JOBS | retraining_jobs.JOBS)


def _pictures(pixels: bytes) -> Pixels:
    return np.frombuffer(pixels, np.uint8).reshape(-1, SIDE, SIDE, 3)


@app.task(name="profiler.score_pictures")
def score_pictures(pixels: bytes) -> dict[str, Any]:
    return model_thread.score(_pictures(pixels)).result()


@app.task(name="profiler.describe_pictures")
def describe_pictures(pixels: bytes) -> dict[str, Any]:
    """Their vectors, and the concepts that each one shows."""
    return model_thread.run(lambda: _described(pixels))


def _described(pixels: bytes) -> dict[str, Any]:
    model = profiler()
    vectors = model.encoder.pictures(_pictures(pixels))
    concepts = model.score_vectors(vectors)["concepts"]
    return Encoded(vectors, model.heads.encoder).pack() | {"concepts": concepts}


@app.task(name="profiler.score_by_paper")
def score_by_paper(pixels: bytes) -> dict[str, Any] | None:
    return model_thread.run(lambda: _by_paper(pixels))


def _by_paper(pixels: bytes) -> dict[str, Any] | None:
    if not (served := classifiers()):
        return None
    model, networks = served
    return as_scored(model, networks.factors(_pictures(pixels)).tolist())


@app.task(name="profiler.sum_up_albums")
def sum_up_albums(places: list[str]) -> dict[str, Any]:
    with transaction() as db:
        return albums_of(db, places).model_dump()


@app.task(name="profiler.model_names")
def model_names() -> dict[str, str]:
    """Retraining on pictures changes `model` and leaves `text_model` as it was."""
    heads = model_thread.run(profiler).heads
    return {"model": heads.model, "text_model": heads.version}


@app.task(name="profiler.score_texts")
def score_texts(texts: list[str], meanings: dict[str, Any]) -> dict[str, Any]:
    """`meanings` is what `nlp.embed` returned for the same texts."""
    return text_thread.submit(lambda: profiler().score_texts(texts, Encoded.unpack(meanings))).result()
