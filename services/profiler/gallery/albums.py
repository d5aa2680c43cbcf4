"""Summing up each place's pictures, and telling the catalogue."""

import io
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ...common.callers import SERVICE
from ...common.peers import ask
from ...common.place_pictures import Album, Albums, picture_address
from ...common.problems import answer
from ..pictures import read_pictures
from ..retraining.serving import profiler
from .tables import PictureRow


def albums_of(db: Session, places: Sequence[str]) -> Albums:
    """As the serving model sees them. One with another encoder reads the thumbnails again."""
    model = profiler()
    albums: dict[str, Album | None] = dict.fromkeys(places)
    query = select(PictureRow).where(PictureRow.place.in_(places))
    for place, rows in groupby(db.scalars(query.order_by("place", "number")).all(), lambda row: row.place):
        pictures = list(rows)
        if stale := [row for row in pictures if row.encoder != model.heads.encoder]:
            pixels = read_pictures([(row.name, io.BytesIO(row.thumbnail)) for row in stale])
            for row, vector in zip(stale, model.encoder.pictures(pixels), strict=True):
                row.vector, row.encoder = vector, model.heads.encoder
        scored = model.score_vectors(np.array([row.vector for row in pictures], np.float32))
        telling = np.logical_not(scored["says_little"])
        albums[place] = Album(
            factors=np.mean(np.array(scored["factors"])[telling if telling.any() else ...], axis=0).tolist(),
            count=int(telling.sum()),
            model=scored["model"],
            thumbnail=picture_address(pictures[telling.argmax()].id),
        )
    return Albums(places=albums)


def publish(db: Session, places: Sequence[str]) -> None:
    """Call it once the pictures are committed: a place deleted meanwhile then loses them either way."""
    albums = albums_of(db, places)
    db.commit()  # A removal that holds one of these places must not find its pictures locked.
    gone = answer(ask("places", "POST", "/internal/albums", SERVICE, json=albums.model_dump()))["gone"]
    db.execute(delete(PictureRow).where(PictureRow.place.in_(gone)))
