"""Which reviews a request is about."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import ColumnElement, Text, any_, cast, func
from sqlalchemy.dialects.postgresql import ARRAY

from ...common.callers import Caller
from ...common.catalogue import Area, OneOrMore
from ...common.ids import SourceName
from ...common.schemas import Name
from ..tables import ReviewRow

PLACE_SOURCE = func.split_part(ReviewRow.place, ":", 1)


def visible_to(caller: Caller) -> list[ColumnElement[bool]]:
    """A caller must see both the review's source and its place's."""
    if caller.sources is None:
        return []
    return [ReviewRow.source.in_(caller.sources), PLACE_SOURCE.in_(caller.sources)]


def of_places(place_ids: list[str]) -> ColumnElement[bool]:
    return ReviewRow.place == any_(cast(place_ids, ARRAY(Text)))


class Scope(Area):
    place: Annotated[list[Name], Field(max_length=200), OneOrMore] = Field([], description="Ids of places")
    source: Annotated[list[SourceName], Field(max_length=100), OneOrMore] = []

    def conditions(self, caller: Caller) -> list[ColumnElement[bool]]:
        conditions = visible_to(caller)
        if self.place:
            conditions.append(ReviewRow.place.in_(self.place))
        if self.source:
            conditions.append(ReviewRow.source.in_(self.source))
        return conditions + self.holding(ReviewRow.place)
