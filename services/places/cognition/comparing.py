"""How alike one place is to others, feature by feature."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from ...common.arrays import Matrix
from ..mirror.places import PLACE_COLUMNS, PlaceColumns
from ..mirror.slots import Which, pick
from ..tables import PlaceRow
from .similarity import feature_similarities

SAMPLED_PEERS = 30


def features_between(places: PlaceColumns, slot: int, others: Which, rough: bool = False) -> Matrix:
    """A row of feature similarities for each of the others. With `rough`, that of meaning is estimated."""
    [cosines] = places.cosines(others, places.meaning(slot)[None], places.meaning_model[slot], rough)
    squares = np.square(places.strength[others]) + places.strength[slot] ** 2
    squares -= pick(places.factors, others) @ (2 * places.factors[slot])
    return feature_similarities(pick(places.figures, others) - places.figures[slot], squares, cosines)


def compare(db: Session, place: PlaceRow, *which: ColumnElement[bool]) -> tuple[list[str], Matrix]:
    """For a few places, as this transaction sees them; the mirror holds only what is committed."""
    places, rows = PlaceColumns(), db.execute(PLACE_COLUMNS.where(*which).order_by(PlaceRow.id)).all()
    own = db.execute(PLACE_COLUMNS.where(PlaceRow.id == place.id)).one()
    slots = places.store([own, *rows])
    return [row.id for row in rows], features_between(places, slots[0], slots[1:]).astype(float)


def sample_peers(db: Session, place: PlaceRow, similar: PlaceRow) -> Sequence[str]:
    """Places of `similar`'s source, type and country: on a ring of their hashes, those after `place`."""
    position, start = func.hashtext(PlaceRow.id), crc32(place.id.encode()) - 2**31
    peers = select(PlaceRow.id).order_by(position)
    peers = peers.filter_by(source=similar.source, type=similar.type, country=similar.country)
    found = list(db.scalars(peers.where(position >= start).limit(SAMPLED_PEERS)))
    if missing := SAMPLED_PEERS - len(found):
        found += db.scalars(peers.where(position < start).limit(missing))
    return found
