"""An upload's pictures, kept with the job that works through them. They go when it ends."""

import io
from collections.abc import Sequence
from typing import Any

from PIL import Image
from pydantic import BaseModel

from ..common.database import transaction
from ..common.job_runner import Run
from ..common.jobs import Job, add_job, wake
from ..common.problems import Problem
from ..common.stored_files import get_part, put_part
from .bundles import Bundle, Rejection
from .pictures import read_picture

THUMBNAIL_SIDE, THUMBNAIL_WIDEST = 320, 2
REJECTIONS_KEPT = 10_000


class Staged(BaseModel):
    name: str


class Manifest[Entry: Staged](BaseModel):
    entries: list[Entry]
    rejected: list[Rejection]


def start_with_pictures(kind: str, options: dict[str, Any], bundle: Bundle, entries: Sequence[Staged]) -> Job:
    manifest = Manifest[Any](entries=list(entries), rejected=bundle.rejected).model_dump_json().encode()
    with transaction() as db:
        row = add_job(db, kind, options, file=manifest)
        for at, name in enumerate(dict.fromkeys(entry.name for entry in entries)):
            put_part(db, row.id, "pictures", at, bundle.pictures[name])
        job = Job.model_validate(row)
    wake(job)
    return job


class Upload[Entry: Staged]:
    """What `start_with_pictures` kept, as its job sees it."""

    def __init__(self, run: Run, manifest: type[Manifest[Entry]]) -> None:
        given = manifest.model_validate_json(run.job.file or b"")
        self._run, self._rejected, self.entries = run, given.rejected, given.entries
        names = dict.fromkeys(entry.name for entry in self.entries)
        self._parts = {name: at for at, name in enumerate(names)}

    def content(self, entry: Entry) -> bytes:
        return get_part(self._run.db, self._run.job.id, "pictures", self._parts[entry.name]) or b""

    def report(self, faults: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """The part of a job's result that names what was left out, before the job and in it."""
        rejected = [*faults, *(fault.model_dump() for fault in self._rejected)]
        return {"rejected": rejected[:REJECTIONS_KEPT], "rejected_count": len(rejected)}


def unreadable(name: str, problem: Problem) -> dict[str, Any]:
    return Rejection(file=name, reason=problem.detail.replace(name, "it", 1).rstrip(".")).model_dump()


def thumbnail(name: str, content: bytes, quality: int = 82) -> bytes:
    """A small upright JPEG. It is made from bare pixels, so it has no EXIF, position or colour profile."""
    pixels = read_picture(name, io.BytesIO(content), THUMBNAIL_SIDE, THUMBNAIL_WIDEST)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality, optimize=True)
    return file.getvalue()
