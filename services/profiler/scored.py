"""What a worker makes of some pictures, as it hands it to the service."""

from pydantic import BaseModel


class Sight(BaseModel):
    """A travel concept in a picture."""

    concept: str
    share: float
    loadings: list[float]


class Doubt(BaseModel):
    """How wrong a model was on destinations that it was not fitted on, as a variance for each factor."""

    of_album: list[float]
    """What remains however many pictures there are."""
    of_picture: list[float]
    """How one picture strays from its album."""


class Scored(BaseModel):
    """Each list has one item for each picture."""

    model: str
    factors: list[list[float]]
    concepts: list[list[str]]
    says_little: list[bool]
    sights: list[list[Sight]]
    doubt: Doubt | None = None
