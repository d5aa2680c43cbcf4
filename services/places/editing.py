"""Adding and changing one place."""

from collections import Counter
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StringConstraints
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ..common.callers import caller
from ..common.countries import country_code
from ..common.ids import SourceName, sourced_id
from ..common.problems import Invalid, Problem
from ..common.schemas import Input, Name
from ..common.tables import storable, tidy
from .catalogue import Place, PlaceFields, find_place
from .place_cells import MAX_COUNT, one_line
from .place_rows import made_id
from .place_types import place_type
from .storing import store_places
from .tables import PlaceRow

# Text is tidied as an import tidies it, so that an edited place survives an export and an import.
Text = Annotated[str, StringConstraints(max_length=100_000), AfterValidator(tidy)]
Line = Annotated[Text, AfterValidator(one_line)]
Kind = Annotated[Name, AfterValidator(place_type)]


class Details(Input):
    city: Line | None = None
    country: Annotated[Name, AfterValidator(country_code)] | None = None
    description: Text | None = None
    rating: float | None = Field(None, gt=0, le=5)
    ranking: int | None = Field(None, ge=1, le=MAX_COUNT)
    ranking_out_of: int | None = Field(None, ge=1, le=MAX_COUNT)
    review_count: int | None = Field(None, ge=0, le=MAX_COUNT)
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    attributes: Annotated[dict[str, Any], AfterValidator(storable)] = Field(
        {}, description="Merged with those that the place has; null removes one"
    )


class NewPlace(Details):
    source: SourceName = "manual"
    id: Name = Field("", description="Its own id within the source; made from its name if left out")
    name: Line
    type: Kind


class Changes(Details):
    """Fields left out stay as they are, and null clears one."""

    name: Line | None = None
    type: Kind | None = None


def create_place(db: Session, place: NewPlace) -> Place:
    values = place.model_dump()
    values["id"] = sourced_id(place.source, place.id or made_id(values, Counter()))
    _take_turns(db, values["id"])
    if db.get(PlaceRow, values["id"]):
        raise Problem(409, f'There is already a place "{values["id"]}". Edit it, or give this one an id.')
    return _save(db, values)


def change_place(db: Session, place_id: str, changes: Changes) -> Place:
    _take_turns(db, place_id)
    before = PlaceFields.model_validate(find_place(db, caller(), place_id, keep=True))
    attributes = before.attributes | changes.attributes
    return _save(
        db, before.model_dump() | changes.model_dump(exclude_unset=True) | {"attributes": attributes}
    )


def _take_turns(db: Session, place_id: str) -> None:
    """Two requests for one place, stored yet or not, would otherwise overwrite each other's fields."""
    db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(place_id, 0))))


def _save(db: Session, values: dict[str, Any]) -> Place:
    for name in ("name", "type"):
        if not values[name]:
            raise Invalid(f"{name}: a place must have one.")
    values["attributes"] = {name: value for name, value in values["attributes"].items() if value is not None}
    place = PlaceFields(**{name: value for name, value in values.items() if value != ""})
    store_places(db, [place], "interactive")
    db.expire_all()
    return Place.model_validate(find_place(db, caller(), place.id))
