"""Writing places, with the vectors that go with their words."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ..common.broker import Lane
from ..common.factors import place_words
from ..common.ids import fold
from .catalogue import PlaceFields
from .encoding import encode_texts
from .pictured import blend_again
from .tables import PlaceRow

WORDS_READ = 2000
"""Characters of a place that go to the encoders, which stop well before this."""


def words_of(place: PlaceFields | PlaceRow) -> str:
    return place_words(place.name, place.type, place.description)[:WORDS_READ]


def store_places(db: Session, places: Sequence[PlaceFields], lane: Lane = "batch") -> Counter[str]:
    """Write what differs from the stored places, and encode only new words."""
    columns = [getattr(PlaceRow, name) for name in PlaceFields.model_fields]
    rows = db.execute(select(*columns).where(PlaceRow.id.in_(place.id for place in places))).all()
    stored = {row.id: PlaceFields.model_validate(row) for row in rows}
    changed = [place for place in places if place != stored.get(place.id)]
    reworded = {
        place.id: place
        for place in changed
        if place.id not in stored or words_of(place) != words_of(stored[place.id])
    }
    if reworded:
        _write_encoded(db, list(reworded.values()), lane)
    if retouched := [_columns(place) for place in changed if place.id not in reworded]:
        db.execute(update(PlaceRow), retouched)
    added = len(places) - len(rows)
    return Counter(added=added, updated=len(changed) - added, unchanged=len(places) - len(changed))


def _write_encoded(db: Session, places: Sequence[PlaceFields], lane: Lane) -> None:
    encodings = encode_texts([words_of(place) for place in places], lane)
    rows = [{**_columns(place), **vars(encoding)} for place, encoding in zip(places, encodings, strict=True)]
    statement = insert(PlaceRow.__table__)  # type: ignore[arg-type]
    changes = {name: statement.excluded[name] for name in rows[0]}
    db.execute(statement.on_conflict_do_update(index_elements=["id"], set_=changes), rows)
    blend_again(db, [place.id for place in places])


def _columns(place: PlaceFields) -> dict[str, Any]:
    city = place.city or (place.name if place.type == "destination" else None)
    return {
        **place.model_dump(),
        "name_key": fold(place.name)[:500],
        "city_key": city and fold(city)[:500],
    }
