"""The picture models that a worker serves with. Each call checks the register, so none needs a restart."""

from dataclasses import replace
from functools import lru_cache

from ...common.stored_files import local_copy
from ...common.versions import Served, Version
lazy from ...common.runtime import Runtime
lazy from ..encoder import ClipEncoder
lazy from ..heads import Heads
lazy from ..models import clip_model
lazy from ..paper.classifiers import Classifiers
lazy from ..profiler import Profiler

HEADS_FILE = "heads.npz"


@lru_cache(maxsize=1)
def _encoder(name: str) -> ClipEncoder:
    source = clip_model(name)
    source.download()
    return ClipEncoder(source, Runtime.best())


def _load_profiler(version: Version | None) -> Profiler:
    heads = Heads.load(local_copy(version.id) / HEADS_FILE if version else None)
    if version:
        heads = replace(heads, version=version.details["heads"], name=version.id)
    encoder = _encoder(heads.encoder)
    loaded = Profiler(heads, encoder.runtime)
    loaded.encoder = encoder  # Its towers are ready, so new heads hold no request up.
    return loaded


def _load_classifiers(version: Version | None) -> tuple[str, Classifiers] | None:
    if not version:
        return None
    folder, blocks = local_copy(version.id), version.details["tuned_blocks"]
    return version.id, Classifiers(lambda name: (folder / name).read_bytes(), blocks, Runtime.best())


profiler = Served("profiler", _load_profiler)
classifiers = Served("paper", _load_classifiers)
