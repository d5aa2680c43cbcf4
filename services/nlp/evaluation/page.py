"""The comparison as one HTML page that needs no other file."""

import base64
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from . import charts
from .classification import commonest_scores
from .comparison import Findings, Material


def render(material: Material, findings: Sequence[Findings], chart_script: str) -> str:
    photos = [
        {
            "at": at,
            "name": photo.name,
            "tags": photo.tags[:300],
            "url": f"data:image/jpeg;base64,{base64.b64encode(photo.jpeg).decode()}",
        }
        for at, photo in enumerate(material.photos)
    ]
    template = files(__package__).joinpath("page.html").read_text("utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined).from_string(template)
    return page.render(
        material=material,
        findings=findings,
        photos=photos,
        charts=charts,
        commonest_scores=commonest_scores,
        chart_script=chart_script,
    )
