"""The picture models that a worker serves with. Each call checks the register, so none needs a restart."""

from dataclasses import replace

from ...common.stored_files import local_copy
from ...common.versions import Served, Version
lazy from ...common.runtime import Runtime
lazy from ..heads import Heads
lazy from ..models import clip_model
lazy from ..paper.classifiers import Classifiers
lazy from ..profiler import Profiler

HEADS_FILE = "heads.npz"


def _load_profiler(version: Version | None) -> Profiler:
    heads = Heads.load(local_copy(version.id) / HEADS_FILE if version else None)
    if version:
        heads = replace(heads, version=version.details["heads"], name=version.id)
    clip_model(heads.encoder).download()
    return Profiler(heads, Runtime.best())


def _load_classifiers(version: Version | None) -> tuple[str, Classifiers] | None:
    if not version:
        return None
    folder, blocks = local_copy(version.id), version.details["tuned_blocks"]
    return version.id, Classifiers(lambda name: (folder / name).read_bytes(), blocks, Runtime.best())


profiler = Served("profiler", _load_profiler)
classifiers = Served("paper", _load_classifiers)
