"""Facts about the catalogue that other services need too."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field
lazy from sqlalchemy import ARRAY, ColumnElement, Text, any_, cast
lazy from sqlalchemy.orm import InstrumentedAttribute

from .countries import country_code
from .problems import answer
from .schemas import Input, Name
lazy from .callers import SERVICE
lazy from .peers import ask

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

    def holding(self, place_id: InstrumentedAttribute[str]) -> list[ColumnElement[bool]]:
        """For another service's table: that the place lies in the area, if one is given."""
        if not any((area := self.model_dump(include=set(Area.model_fields))).values()):
            return []
        ids = answer(ask("places", "POST", "/internal/place-ids", SERVICE, json=area))["ids"]
        return [place_id == any_(cast(ids, ARRAY(Text)))]
