"""A cover's address and its picture."""

import zlib
from collections.abc import Mapping
from typing import Any

from flask import Response, abort, url_for

from ..feature import Feature
from .scenes import SCENES, draw

pages = Feature("covers", __name__, static_folder=None)


def cover_url(place: Mapping[str, Any]) -> str:
    """The scene suits the place's strongest factor, and its id settles the details."""
    factors = place.get("factors") or {"nature_recreation": 1}
    scene = place["type"] if place.get("type") in SCENES else max(factors, key=factors.__getitem__)
    return url_for("covers.cover", scene=scene, seed=zlib.crc32(place["id"].encode()) % 10_000)


@pages.get("/covers/<scene>/<int(max=9999):seed>.svg")
def cover(scene: str, seed: int) -> Response:
    if scene not in SCENES:
        abort(404)
    return Response(draw(scene, seed), headers={"Cache-Control": "max-age=604800"}, mimetype="image/svg+xml")
