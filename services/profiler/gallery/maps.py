"""The routes for photo maps, after the TourBERT paper's projector."""

import base64
from collections.abc import Sequence

import numpy as np
from pydantic import Field
from sqlalchemy import ColumnElement, func, select

from ...common.arrays import Encoded, Matrix
from ...common.callers import SERVICE, caller
from ...common.catalogue import Area
from ...common.database import transaction
from ...common.peers import ask
from ...common.place_pictures import picture_address
from ...common.problems import answer
from ...common.schemas import Input, Output
from ...common.uploads import Uploads
from ...common.web import routes
from ..pictures import read_pictures
from ..profiling import in_turns, named_files
from ..thumbnails import as_jpeg
from .arrangement import arrange
from .tables import PictureRow

MOST_STORED = 80
THUMBNAIL_SIDE = 160
api = routes("Photo maps")


class MapForm(Input):
    pictures: Uploads = []


class MappedPhoto(Output):
    column: int
    row: int
    thumbnail: str = Field(description="A path, or for an upload a `data:` URL")
    caption: str = Field(description="Its place's name, or for an upload what it shows")
    place: str | None = None


class PhotoMap(Output):
    photos: list[MappedPhoto]
    total: int = Field(description="The pictures that match, of which `photos` is a fixed sample")
    model: str | None


@api.get("/photo-map", responses={200: PhotoMap})
def map_stored_pictures(query: Area) -> PhotoMap:
    """Lay up to 80 of the places' pictures out on a grid, similar ones together"""
    wanted = _conditions(query)
    with transaction() as db:
        encoders = select(PictureRow.encoder, func.count()).where(*wanted).group_by(PictureRow.encoder)
        model, total = db.execute(encoders.order_by(func.count().desc())).first() or (None, 0)
        sample = select(PictureRow).where(*wanted, PictureRow.encoder == model)
        rows = db.scalars(sample.order_by(PictureRow.id).limit(MOST_STORED)).all()  # An id is a hash.
    places = {"places": [row.place for row in rows]}
    names = answer(ask("places", "POST", "/internal/place-names", SERVICE, json=places))
    rows = [row for row in rows if row.place in names]
    photos = [
        {"thumbnail": picture_address(row.id), "caption": names[row.place], "place": row.place}
        for row in rows
    ]
    return PhotoMap(photos=_placed(photos, np.array([row.vector for row in rows])), total=total, model=model)


@api.post("/photo-map", responses={200: PhotoMap})
def map_uploaded_pictures(form: MapForm) -> PhotoMap:
    """Lay 3 to 64 pictures out on a grid, similar ones together; they are not kept"""
    pixels = read_pictures(named_files(form.pictures, range(3, 65)))
    parts = in_turns("profiler.describe_pictures", pixels)
    concepts = [*part["concepts"] for part in parts]
    photos = [
        {
            "thumbnail": f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(one, THUMBNAIL_SIDE)).decode()}",
            "caption": ", ".join(shown),
        }
        for one, shown in zip(pixels, concepts, strict=True)
    ]
    vectors = np.concatenate([Encoded.unpack(part).rows for part in parts])
    return PhotoMap(photos=_placed(photos, vectors), total=len(photos), model=parts[0]["model"])


def _conditions(area: Area) -> list[ColumnElement[bool]]:
    sources = caller().sources
    conditions: list[ColumnElement[bool]] = [] if sources is None else [PictureRow.source.in_(sources)]
    return conditions + area.holding(PictureRow.place)


def _placed(photos: Sequence[dict[str, str]], vectors: Matrix) -> list[MappedPhoto]:
    cells = arrange(vectors).tolist()
    return [
        MappedPhoto(column=column, row=row, **photo)
        for photo, (column, row) in zip(photos, cells, strict=True)
    ]
