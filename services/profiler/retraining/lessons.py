"""The first stage of every training job: reading the pictures, and holding some of them out."""

import io
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Matrix
from ...common.job_runner import Run
from ...common.problems import Invalid, Problem
from ...common.stored_files import get_file, put_file, put_part
from ..pictures import Pixels, read_picture
from ..profiler import Profiler
from ..staging import Manifest, Upload, unreadable
from .labels import Labelled
from .split import Groups, grouped, held_out

BATCH = 32


@dataclass(frozen=True)
class Pictures:
    labels: list[Labelled]
    vectors: Matrix
    groups: Groups

    def where(self, chosen: NDArray[np.bool_]) -> Self:
        return type(self)(list(compress(self.labels, chosen)), self.vectors[chosen], self.groups[chosen])


@dataclass(frozen=True)
class Lessons:
    upload: Upload[Labelled]
    train: Pictures
    test: Pictures
    report: dict[str, Any]


def pixels_of(upload: Upload[Labelled], picture: Labelled) -> Pixels:
    return read_picture(picture.name, io.BytesIO(upload.content(picture)))


def read_lessons(run: Run, model: Profiler, share: float) -> Lessons:
    """This takes the job's progress up to `share`. The vectors are kept, for a job that is resumed."""
    upload, db, job = Upload(run, Manifest[Labelled]), run.db, run.job
    at: dict[str, Any] = job.checkpoint or {}
    if at.get("encoder") != model.heads.encoder:
        at = {"encoder": model.heads.encoder, "read": 0, "faults": []}
        put_file(db, job.id, "vectors", b"")
    for start in range(at["read"], len(upload.entries), BATCH):
        batch, faults, pixels = upload.entries[start : start + BATCH], list(at["faults"]), []
        for picture in batch:
            try:
                pixels.append(pixels_of(upload, picture))
            except Problem as problem:
                faults.append(unreadable(picture.name, problem))
        vectors = model.encoder.pictures(np.stack(pixels)).astype("<f4").tobytes() if pixels else b""
        put_part(db, job.id, "vectors", start // BATCH, vectors)
        at = at | {"read": start + len(batch), "faults": faults}
        run.save(share * at["read"] / len(upload.entries), at)
    failed = {fault["file"] for fault in at["faults"]}
    if not (labels := [picture for picture in upload.entries if picture.name not in failed]):
        raise Invalid("No picture could be read ({file}: {reason}).".format(**at["faults"][0]))
    rows = np.frombuffer(get_file(db, job.id, "vectors"), "<f4").reshape(len(labels), -1)
    pictures = Pictures(labels, rows, grouped(labels, rows))
    test = held_out(labels, pictures.groups)
    report = {"pictures": len(labels), "groups": len(set(pictures.groups)), **upload.report(at["faults"])}
    return Lessons(upload, pictures.where(~test), pictures.where(test), report)
