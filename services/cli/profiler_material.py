"""The encoded photos and texts that the profiler's heads are fitted and measured on. It loads torch."""

from pathlib import Path

import numpy as np
lazy from rich.progress import track

from ..common.arrays import Matrix
from ..common.runtime import Runtime
from ..nlp.encoders.loaded import sentence_vectors
from ..nlp.models import SENTENCE_ENCODER
from ..places.starter import starter_files
from ..profiler.encoder import ClipEncoder
from ..profiler.examples import Embed, LabelledTexts, destinations, labelled_texts
from ..profiler.heads import Heads
from ..profiler.models import DEFAULT_ENCODER, clip_model
from ..profiler.profiler import Profiler
from .terminal import messages


def clip_encoder(name: str | None) -> tuple[str, ClipEncoder]:
    source = clip_model(name or DEFAULT_ENCODER)
    source.download()
    return source.name, ClipEncoder(source, Runtime.best())


def local_profiler() -> Profiler:
    heads = Heads.load()
    clip_model(heads.encoder).download()
    return Profiler(heads, Runtime.best())


def sentence_encoder() -> Embed:
    SENTENCE_ENCODER.download()
    return sentence_vectors


def destinations_in(folder: Path) -> Path:
    folder = folder.absolute()
    nested = (folder / "destinations", folder / "photos" / "destinations")
    return next((path for path in nested if path.is_dir()), folder)


def scored_albums(folder: Path, clip: ClipEncoder) -> tuple[list[Matrix], Matrix]:
    found = destinations(destinations_in(folder))
    albums = [
        place.encode(clip) for place in track(found, "Reading photos", console=messages, transient=True)
    ]
    return albums, np.array([place.scores.scores() for place in found])


def scored_texts(clip: ClipEncoder, wikivoyage: Path | None) -> LabelledTexts:
    catalogues = [("starter", path) for path in starter_files()]
    if wikivoyage:
        catalogues.append(("wikivoyage", wikivoyage))
    embed = sentence_encoder()
    with messages.status("Reading texts"):
        return labelled_texts(clip, embed, catalogues)
