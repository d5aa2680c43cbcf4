"""What other services ask the catalogue about its places' own words."""

from pydantic import ConfigDict, Field

from .catalogue import Area
from .schemas import Input, Name, Output


class DescriptionsWanted(Area):
    """The body of `POST /internal/descriptions`."""

    source: list[Name] | None = Field(description="None for all; an empty list matches nothing")
    most: int = Field(ge=1, le=1000)


class Description(Output):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    id: str
    text: str
    vector: bytes
    """Big-endian half floats."""


class Descriptions(Output):
    items: list[Description]
    total: int
    model: str


class NamesWanted(Input):
    """The body of `POST /internal/place-names`, which answers with the names by id."""

    places: list[Name]
