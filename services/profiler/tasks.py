"""The profiler worker."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.arrays import Encoded
from ..common.job_runner import serve_jobs
from ..common.logs import log
from ..common.workers import worker_app
from .corrections import jobs as correction_jobs
from .pictures import SIDE

if TYPE_CHECKING:
    from .profiler import Profiler


@cache
def profiler() -> "Profiler":
    # Imported here so that a batch worker with nothing to do stays small.
    from ..common.runtime import Runtime
    from .heads import Heads
    from .profiler import Profiler

    return Profiler(Heads.load(), Runtime.best())


@cache
def warm_up() -> None:
    loaded = profiler()
    loaded.score_pictures(np.zeros((3, SIDE, SIDE, 3), np.uint8))
    bridge = loaded.heads.bridge
    loaded.score_texts(
        ["a first text is slow", "un premier texte est lent"],
        Encoded(bridge.anchors[:2], bridge.meaning_model),
    )
    log.info("model loaded", model=loaded.heads.model, runtime=str(loaded.encoder.runtime))


app = worker_app("profiler", warm_up)
serve_jobs(app, "profiler", correction_jobs.JOBS)


@app.task(name="profiler.score_pictures")
def score_pictures(pixels: bytes) -> dict[str, Any]:
    return profiler().score_pictures(np.frombuffer(pixels, np.uint8).reshape(-1, SIDE, SIDE, 3))


@app.task(name="profiler.score_texts")
def score_texts(texts: list[str], meanings: dict[str, Any]) -> dict[str, Any]:
    """`meanings` is what `nlp.embed` returned for the same texts."""
    return profiler().score_texts(texts, Encoded.unpack(meanings))
