"""The scored photos, split once for every benchmark that trains on them."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from roamkin.common.factors import FACTORS
from roamkin.common.runtime import Runtime
from roamkin.profiler.encoder import ClipEncoder
from roamkin.profiler.models import DEFAULT_ENCODER, clip_model
from roamkin.profiler.pictures import read_picture
from roamkin.profiler.retraining.labels import NAMED, NO_TRAVEL, UNNAMED, Labelled
from tabular import read_rows

HELD_OUT_SOURCES = ("places", "venue_examples", "sports100")


@dataclass(frozen=True)
class Photo:
    path: Path
    scores: tuple[float, ...]
    held_out: bool
    destination: str = ""

    def pixels(self) -> np.ndarray:
        with self.path.open("rb") as file:
            return read_picture(str(self.path), file)

    def label(self) -> Labelled:
        """What an upload would say of it."""
        if self.destination:
            ranges = [(score, score) for score in self.scores]
        else:
            ranges = [NAMED if score else UNNAMED if any(self.scores) else NO_TRAVEL for score in self.scores]
        return Labelled(name=str(self.path), example=self.destination or str(self.path), ranges=ranges)


def split(folder: Path) -> tuple[list[Photo], list[Photo]]:
    """To train on, and to test on. Those are every third destination, and three of six sources of scenes."""
    found = []
    for at, row in enumerate(read_rows(folder / "destinations.csv")):
        scores = tuple(float(row[name]) for name in FACTORS)
        album = sorted((folder / "destinations" / row["id"]).iterdir())
        found += [Photo(path, scores, at % 3 == 2, row["id"]) for path in album]
    for row in read_rows(folder / "scenes.csv"):
        scores = tuple(float(name in row["factors"]) for name in FACTORS)
        found.append(Photo(folder / row["file"], scores, row["file"].split("/")[1] in HELD_OUT_SOURCES))
    return [photo for photo in found if not photo.held_out], [photo for photo in found if photo.held_out]


def clip_encoder() -> ClipEncoder:
    source = clip_model(DEFAULT_ENCODER)
    source.download()
    return ClipEncoder(source, Runtime.best())


def clip_vectors(some: list[Photo], encoder: ClipEncoder, kept: Path) -> tuple[np.ndarray, float]:
    if not kept.exists():
        began = time.process_time()
        vectors = encoder.pictures(np.stack([photo.pixels() for photo in some]))
        np.savez(kept, vectors=vectors, seconds=time.process_time() - began)
    with np.load(kept) as arrays:
        return arrays["vectors"], float(arrays["seconds"])


def albums(some: list[Photo], rows: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """Each destination's rows, and its scores."""
    owners = np.array([photo.destination for photo in some])
    scores = {photo.destination: photo.scores for photo in some if photo.destination}
    return [rows[owners == name] for name in scores], np.array(list(scores.values()))
