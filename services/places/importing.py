"""Jobs that change the catalogue."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Text, all_, cast, delete, func, select, update
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.orm import Session

from ..common.arrays import Encoded
from ..common.broker import Call
from ..common.factors import place_words
from ..common.ids import fold
from ..common.job_runner import Run
from ..common.problems import Invalid
from . import starter
from .catalogue import PlaceFields
from .place_rows import ImportOptions, read_places
from .tables import PlaceRow

BATCH = 512
REJECTIONS_KEPT = 10_000
WORDS_READ = 2000
"""Characters of a place that go to the encoders, which stop well before this."""


def import_file(run: Run) -> dict[str, Any]:
    options = dict(run.job.options)
    file = (options.pop("file_name"), run.job.file or b"")
    return _import(run, [file], ImportOptions(**options))


def import_starter(run: Run) -> dict[str, Any]:
    files = [(path.name, path.read_bytes()) for path in starter.starter_files()]
    return _import(run, files, ImportOptions(source=starter.SOURCE, mode="replace"))


def remove_source(run: Run) -> dict[str, Any]:
    return {"removed": _remove(run.db, run.job.options["source"], keep=[])}


def _import(run: Run, files: Iterable[tuple[str, bytes]], options: ImportOptions) -> dict[str, Any]:
    reading = read_places(files, options)
    places = list(reading.places.values())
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
        counts.update(_store(run.db, places[start : start + BATCH]))
        run.save(counts.total() / len(places), dict(counts))
    removed = _remove(run.db, options.source, keep=list(reading.places)) if options.mode == "replace" else 0
    rejections = {"rejected": reading.rejected[:REJECTIONS_KEPT], "rejected_count": len(reading.rejected)}
    return {**counts, "removed": removed, **rejections}


def _words(place: PlaceFields) -> str:
    return place_words(place.name, place.type, place.description)[:WORDS_READ]


def _store(db: Session, places: Sequence[PlaceFields]) -> Counter[str]:
    """Write what differs from the stored places, and encode only those whose words differ."""
    columns = [getattr(PlaceRow, name) for name in PlaceFields.model_fields]
    rows = db.execute(select(*columns).where(PlaceRow.id.in_(place.id for place in places)))
    stored = {row.id: PlaceFields.model_validate(row) for row in rows}
    changed = [place for place in places if place != stored.get(place.id)]
    reworded = {
        place.id: place
        for place in changed
        if place.id not in stored or _words(place) != _words(stored[place.id])
    }
    if reworded:
        _write_encoded(db, list(reworded.values()))
    if retouched := [_columns(place) for place in changed if place.id not in reworded]:
        db.execute(update(PlaceRow), retouched)
    added = sum(place.id not in stored for place in places)
    return Counter(added=added, updated=len(changed) - added, unchanged=len(places) - len(changed))


def _write_encoded(db: Session, places: Sequence[PlaceFields]) -> None:
    texts = [_words(place) for place in places]
    # One after the other: each encoder already uses every core.
    meanings = Encoded.unpack(Call("nlp.embed", texts, lane="batch").result())
    scored = Call("profiler.score_texts", texts, lane="batch").result()
    models = {"meaning_model": meanings.model, "factors_model": scored["model"]}
    rows = [
        {**_columns(place), **models, "meaning": meaning, "factors": factors, "concepts": concepts}
        for place, meaning, factors, concepts in zip(
            places, meanings.rows, scored["factors"], scored["concepts"], strict=True
        )
    ]
    statement = insert(PlaceRow.__table__)  # type: ignore[arg-type]
    changes = {name: statement.excluded[name] for name in rows[0]}
    db.execute(statement.on_conflict_do_update(index_elements=["id"], set_=changes), rows)


def _columns(place: PlaceFields) -> dict[str, Any]:
    return {
        **place.model_dump(),
        "name_key": fold(place.name)[:500],
        "city_key": place.city and fold(place.city)[:500],
    }


def _remove(db: Session, source: str, keep: list[str]) -> int:
    others = PlaceRow.id != all_(cast(keep, ARRAY(Text)))
    gone = delete(PlaceRow).where(PlaceRow.source == source, others).returning(PlaceRow.id).cte()
    return db.execute(select(func.count()).select_from(gone)).scalar_one()
