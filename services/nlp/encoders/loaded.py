"""The encoders that this process holds in memory."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from ...common.arrays import Encoded
from ...common.database import transaction
from ...common.logs import log
from ...common.runtime import Runtime
from ...common.versions import find_version
from ..models import SENTENCE_ENCODER, SENTENCE_WINDOW
from .backbone import Backbone
from .embedding import Encoder
from .sources import folder_of


def sentence_folder() -> Path:
    return SENTENCE_ENCODER.path("config.json").parent


def load_encoder(folder: Path) -> Encoder:
    return _sentence_encoder() if folder == sentence_folder() else Encoder(Backbone(folder), Runtime.best())


@cache
def _sentence_encoder() -> Encoder:
    backbone = Backbone(sentence_folder())
    backbone.window = SENTENCE_WINDOW
    return Encoder(backbone, Runtime.best())


def sentence_vectors(texts: Sequence[str]) -> Encoded:
    """The vectors that places are matched by."""
    return Encoded(_sentence_encoder().encode(texts, whole=False), SENTENCE_ENCODER.name)


@lru_cache(maxsize=2)  # During a switch, the one that serves and the next.
def registered_encoder(version_id: str) -> Encoder:
    with transaction() as db:
        version = find_version(db, version_id, "encoder")
    encoder = load_encoder(folder_of(version))
    log.info("model loaded", model=version.details["name"], runtime=str(encoder.runtime))
    return encoder
