"""A cover's address and its picture."""

import zlib
from collections.abc import Mapping
from typing import Any

from flask import Response, abort, url_for

from ..feature import Feature
from .choice import scene_for
from .scenes import SCENES, draw

pages = Feature("covers", __name__, public=True, static_folder=None)


def cover_url(place: Mapping[str, Any]) -> str:
    """Its photo if it has one. Else a scene that suits it, whose details its id settles."""
    if photo := place.get("thumbnail"):
        return url_for("places.picture", picture_id=photo.rpartition("/")[2])
    return url_for("covers.cover", scene=scene_for(place), seed=zlib.crc32(place["id"].encode()) % 10_000)


@pages.get("/covers/<scene>/<int(max=9999):seed>.svg")
def cover(scene: str, seed: int) -> Response:
    if scene not in SCENES:
        abort(404)
    return Response(draw(scene, seed), headers={"Cache-Control": "max-age=604800"}, mimetype="image/svg+xml")
