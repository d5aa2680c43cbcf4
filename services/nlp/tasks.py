"""The nlp worker."""

from functools import cache
from typing import TYPE_CHECKING, Any

from ..common.logs import log
from ..common.workers import worker_app
from .models import SENTENCE_ENCODER

if TYPE_CHECKING:
    from .encoder import SentenceEncoder


@cache
def encoder() -> "SentenceEncoder":
    # Imported here so that a batch worker with nothing to do stays small.
    from ..common.runtime import Runtime
    from .encoder import SentenceEncoder

    runtime = Runtime.best()
    loaded = SentenceEncoder(SENTENCE_ENCODER, runtime)
    loaded.encode(["a first text is slow"])
    log.info("model loaded", model=loaded.name, runtime=str(runtime))
    return loaded


app = worker_app("nlp", warm_up=encoder)


@app.task(name="nlp.embed")
def embed(texts: list[str]) -> dict[str, Any]:
    return encoder().encode(texts).pack()
