"""Facts about the catalogue that other services need too."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from .countries import country_code
from .schemas import Input, Name

PlaceType = Literal["destination", "attraction", "hotel", "restaurant", "shop"]
PLACE_TYPES: tuple[PlaceType, ...] = get_args(PlaceType)


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


OneOrMore = BeforeValidator(_listed)


class Area(Input):
    """Places of some kinds in some parts of the world."""

    type: Annotated[list[PlaceType], Field(max_length=100), OneOrMore] = []
    country: Annotated[
        list[Annotated[Name, AfterValidator(country_code)]], Field(max_length=300), OneOrMore
    ] = []
    city: Annotated[list[Name], Field(max_length=1000), OneOrMore] = []
