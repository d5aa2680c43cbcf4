"""Jobs that bring places in from files."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Text, all_, cast
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from ..common.job_runner import Run
from ..common.problems import Invalid
from . import starter
from .place_rows import ImportOptions, read_places
from .removal import remove_places
from .storing import store_places
from .tables import PlaceRow

BATCH = 512
SAMPLE = 5
REJECTIONS_KEPT = 10_000


def import_file(run: Run) -> dict[str, Any]:
    options = dict(run.job.options)
    file = (options.pop("file_name"), run.job.file or b"")
    return _import(run, [file], ImportOptions(**options))


def import_starter(run: Run) -> dict[str, Any]:
    files = [(path.name, path.read_bytes()) for path in starter.starter_files()]
    return _import(run, files, ImportOptions(source=starter.SOURCE, mode="replace"))


def _import(run: Run, files: Iterable[tuple[str, bytes]], options: ImportOptions) -> dict[str, Any]:
    reading = read_places(files, options)
    places = list(reading.places.values())
    report = {
        "rejected": reading.rejected[:REJECTIONS_KEPT],
        "rejected_count": len(reading.rejected),
        "notes": reading.notes,
    }
    if options.dry_run:
        sample = [place.model_dump() for place in places[:SAMPLE]]
        rows = len(places) + len(reading.rejected)
        return {"columns": reading.columns, "sample": sample, "rows": rows, **report}
    if options.mode == "replace" and (reading.rejected or not places):
        # A place whose row cannot be read would be removed as if the file had left it out.
        fault = (
            "line {line}: {reason}".format(**reading.rejected[0]) if reading.rejected else "it has no places"
        )
        raise Invalid(
            f"Nothing was changed, since replacing a source needs a file with no bad rows: {fault}."
        )
    counts = Counter(run.job.checkpoint or {"added": 0, "updated": 0, "unchanged": 0})
    for start in range(counts.total(), len(places), BATCH):
        counts.update(store_places(run.db, places[start : start + BATCH]))
        run.save(counts.total() / len(places), dict(counts))
    removed = _remove(run.db, options.source, keep=list(reading.places)) if options.mode == "replace" else 0
    return {**counts, "removed": removed, **report}


def _remove(db: Session, source: str, keep: list[str]) -> int:
    others = PlaceRow.id != all_(cast(keep, ARRAY(Text)))
    return remove_places(db, PlaceRow.source == source, others)


JOBS = {"places.import": import_file, "places.import_starter": import_starter}
