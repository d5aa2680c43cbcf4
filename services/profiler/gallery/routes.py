"""The routes for the pictures of places."""

from typing import Literal
from urllib.parse import quote

from flask import Response, request
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from ...common.callers import Caller, caller
from ...common.database import transaction
from ...common.ids import SourceName
from ...common.jobs import Job, start_job
from ...common.paging import Page
from ...common.peers import ask
from ...common.place_pictures import picture_address
from ...common.problems import Invalid, Problem, answer
from ...common.schemas import IdPath, Input, Output
from ...common.uploads import Upload, file_name
from ...common.web import API, routes
from ..bundles import unpack
from ..staging import start_with_pictures
from .layout import placed_pictures
from .tables import PictureRow

api = routes("Pictures of places")
operator_api = routes("Pictures of places", only="operator")

CACHE_SECONDS = 24 * 3600


class PicturesForm(Input):
    file: Upload = Field(description="A zip or tar of PLACE/*.jpg, of PLACE.jpg, or of pictures and a CSV")
    source: SourceName = Field(description="The source of the places")
    mode: Literal["merge", "replace"] = Field(
        "merge", description="`replace` removes the other pictures of the places that the archive names"
    )


class PlacePicture(Output):
    id: str
    name: str
    thumbnail: str


class PlacePictures(Page[PlacePicture]):
    pass


@operator_api.post("/imports/pictures", responses={202: Job})
def import_pictures(form: PicturesForm) -> tuple[Job, int]:
    """Add pictures to places, whose factors then come from pictures and text together"""
    within = Caller(role="service", sources=[form.source])
    if not (places := set(answer(ask("places", "POST", "/internal/place-ids", within, json={}))["ids"])):
        raise Invalid(f'Source "{form.source}" has no places. Import them first.')
    bundle = unpack(file_name(form.file) or "The file", form.file.read())
    pictures = placed_pictures(bundle, form.source, places)
    options = form.model_dump(exclude={"file"})
    return start_with_pictures("profiler.import_pictures", options, bundle, pictures), 202


@api.get("/places/<id>/pictures", responses={200: PlacePictures})
def get_place_pictures(path: IdPath) -> PlacePictures:
    """List a place's pictures, all on one page"""
    answer(ask("places", "GET", f"{API}/places/{quote(path.id, safe='')}", caller()))
    with transaction() as db:
        rows = db.execute(
            select(PictureRow.id, PictureRow.name)
            .where(PictureRow.place == path.id)
            .order_by(PictureRow.number)
        )
        items = [PlacePicture(id=row.id, name=row.name, thumbnail=picture_address(row.id)) for row in rows]
    return PlacePictures(items=items, next=None)


@api.get("/pictures/<id>", responses={200: {"description": "A thumbnail", "content": {"image/jpeg": {}}}})
def get_picture(path: IdPath) -> Response:
    """Get a picture of a place, as a JPEG whose shorter side is 320 pixels"""
    with transaction() as db:
        reply = Response(_find(db, path.id).thumbnail, mimetype="image/jpeg")
    # A shared cache would show it to keys that do not see its source.
    reply.headers["Cache-Control"] = f"private, max-age={CACHE_SECONDS}, immutable"
    reply.set_etag(path.id)
    reply.make_conditional(request)
    return reply


@operator_api.delete("/pictures/<id>", responses={202: Job})
def delete_picture(path: IdPath) -> tuple[Job, int]:
    """Delete a picture of a place"""
    with transaction() as db:
        place = _find(db, path.id).place
    return start_job("profiler.remove_picture", {"picture": path.id, "place": place}), 202


def _find(db: Session, picture_id: str) -> PictureRow:
    sources = caller().sources
    if (row := db.get(PictureRow, picture_id)) and (sources is None or row.source in sources):
        return row
    raise Problem(404, f'There is no picture "{picture_id}".')
