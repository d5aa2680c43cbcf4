"""The jobs that add pictures to places and take them away."""

import hashlib
import io
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ...common.batches import by_size
from ...common.job_runner import Run
from ...common.problems import Problem
from ..bundles import Rejection
from ..pictures import read_picture
from ..retraining.serving import profiler
from ..staging import Manifest, Upload, thumbnail, unreadable
from .albums import publish
from .layout import Placed
from .tables import PictureRow

BATCH = 24
MOST_PICTURES = 100
"""Of one place."""


def import_pictures(run: Run) -> dict[str, Any]:
    upload, options = Upload(run, Manifest[Placed]), run.job.options
    albums = [list(album) for _, album in groupby(upload.entries, lambda picture: picture.place)]
    nothing = dict.fromkeys(("added", "updated", "unchanged", "removed"), 0)
    at: dict[str, Any] = run.job.checkpoint or {"done": 0, "counts": nothing, "faults": [], "untold": []}
    if at["untold"]:
        publish(run.db, at["untold"])
    for batch in by_size(albums[at["done"] :], len, BATCH):
        counts, faults = Counter(at["counts"]), list(at["faults"])
        for album in batch:
            counts.update(_store(run.db, upload, album, options["source"], options["mode"], faults))
        places = [album[0].place for album in batch]
        at = {"done": at["done"] + len(batch), "counts": dict(counts), "faults": faults, "untold": places}
        run.save(at["done"] / len(albums), at)
        publish(run.db, places)
        run.save(at["done"] / len(albums), at | {"untold": []})
        if at["done"] < len(albums):
            run.give_way()
    return {**at["counts"], "places": len(albums), **upload.report(at["faults"])}


def _store(
    db: Session,
    upload: Upload[Placed],
    album: Sequence[Placed],
    source: str,
    mode: str,
    faults: list[dict[str, Any]],
) -> Counter[str]:
    """A picture is known by its content. A new one under a known name takes the old one's position."""
    place, counts, model = album[0].place, Counter[str](), profiler()
    stored = {row.id: row for row in db.scalars(select(PictureRow).where(PictureRow.place == place))}
    ids = [hashlib.sha256(place.encode() + upload.content(entry)).hexdigest()[:32] for entry in album]
    outdated = {row.name: row for row in stored.values() if row.id not in ids}
    if mode == "replace":
        titles = {
            entry.title for entry, picture_id in zip(album, ids, strict=True) if picture_id not in stored
        }
        for row in [row for row in stored.values() if row.id not in ids and row.name not in titles]:
            db.delete(stored.pop(row.id))
            counts["removed"] += 1
    for entry, picture_id in zip(album, ids, strict=True):
        if picture_id in stored:
            counts["unchanged"] += 1
            continue
        if entry.title not in outdated and len(stored) >= MOST_PICTURES:
            reason = f"{place} already has {MOST_PICTURES} pictures"
            faults.append(Rejection(file=entry.name, reason=reason).model_dump())
            continue
        content = upload.content(entry)
        try:
            small, pixels = thumbnail(entry.name, content), read_picture(entry.name, io.BytesIO(content))
        except Problem as problem:
            faults.append(unreadable(entry.name, problem))
            continue
        row = PictureRow(id=picture_id, place=place, source=source, name=entry.title, thumbnail=small)
        row.vector, row.encoder = model.encoder.pictures(pixels[None])[0], model.heads.encoder
        if old := outdated.pop(entry.title, None):
            row.number = old.number
            db.delete(stored.pop(old.id))
        counts["updated" if old else "added"] += 1
        stored[picture_id] = row
        db.add(row)
        db.flush()
    return counts


def remove_picture(run: Run) -> dict[str, Any]:
    run.db.execute(delete(PictureRow).where(PictureRow.id == run.job.options["picture"]))
    run.db.commit()
    publish(run.db, [run.job.options["place"]])
    return {"removed": 1}


JOBS = {"profiler.import_pictures": import_pictures, "profiler.remove_picture": remove_picture}
