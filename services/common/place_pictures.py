"""What the profiler, which keeps the places' pictures, tells the catalogue of them."""

from pydantic import Field

from .factors import Score
from .schemas import Input, Name


class Album(Input):
    """One place's pictures, summed up."""

    factors: list[Score] = Field(min_length=7, max_length=7)
    """Their mean, as for a traveller's pictures."""
    count: int
    """How many went into it. Those that say little about travel do not."""
    model: str
    thumbnail: str


class Albums(Input):
    """The body of `POST /internal/albums`. None is a place that has no pictures."""

    places: dict[Name, Album | None]


def picture_address(picture_id: str) -> str:
    return f"/api/v1/pictures/{picture_id}"
