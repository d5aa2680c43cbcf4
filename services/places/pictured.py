"""Places whose factors come from their pictures and their text together."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select, text
from sqlalchemy.orm import Session

from ..common.arrays import Vector
from ..common.place_pictures import Album, Albums
from .tables import PlaceRow

TEXT_WORTH = 0.5
"""How many pictures a place's text counts as."""
MOST_SHARE = 0.9
"""What the pictures' share tends to. However many there are, the text knows things that they do not."""


def blended(from_text: Vector, from_pictures: Vector, count: int) -> Vector:
    share = MOST_SHARE * count / (count + TEXT_WORTH)
    return (1 - share) * from_text + share * from_pictures


def text_factors(place: PlaceRow) -> Sequence[float]:
    factors: Sequence[float] = place.factors if place.text_factors is None else place.text_factors
    return factors


def stored_album(place: PlaceRow) -> Album | None:
    return Album.model_validate(place.album) if place.album else None


def set_factors(place: PlaceRow, from_text: Sequence[float], album: Album | None) -> None:
    if album:
        place.factors = blended(np.array(from_text), np.array(album.factors), album.count).tolist()
        place.text_factors, place.album = from_text, album.model_dump()
    else:
        place.factors, place.text_factors, place.album = from_text, None, None


def blend_again(db: Session, place_ids: Sequence[str]) -> None:
    """For places whose factors have just been written from their text alone."""
    query = select(PlaceRow).where(PlaceRow.id.in_(place_ids), PlaceRow.album.is_not(None))
    for place in db.scalars(query.execution_options(populate_existing=True)).all():
        set_factors(place, place.factors, stored_album(place))
    db.flush()


def store_albums(db: Session, albums: Albums) -> list[str]:
    """Returns the ids that name no place."""
    # The sender is a profiler worker, and a job that holds these rows may be waiting for that worker.
    db.execute(text("SET LOCAL lock_timeout = '2s'"))
    query = select(PlaceRow).where(PlaceRow.id.in_(albums.places)).order_by(PlaceRow.id)
    found = db.scalars(query.with_for_update(key_share=True)).all()
    for place in found:
        set_factors(place, text_factors(place), albums.places[place.id])
    return sorted(albums.places.keys() - {place.id for place in found})
