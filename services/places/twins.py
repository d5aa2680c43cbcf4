"""One place that two sources list: the same name, type and city, in countries that do not disagree."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, exists, func, or_, select, tuple_, update
from sqlalchemy.orm import Session, aliased

from . import starter
from .tables import PlaceRow

Twin = aliased(PlaceRow, name="twin")


def are_twins(first: Any, second: Any) -> ColumnElement[bool]:
    same = (getattr(first, column) == getattr(second, column) for column in ("name_key", "type", "city_key"))
    return and_(*same, first.source != second.source, func.coalesce(first.country == second.country, True))


def mark_twins(db: Session, place_ids: Sequence[str]) -> None:
    pairs = db.execute(
        select(PlaceRow.id, Twin.id).join(Twin, are_twins(PlaceRow, Twin)).where(PlaceRow.id.in_(place_ids))
    )
    if both := {place_id for pair in pairs for place_id in pair}:
        db.execute(update(PlaceRow).where(PlaceRow.id.in_(both), ~PlaceRow.has_twin).values(has_twin=True))


def _standing(place: Any) -> Any:
    """Best first: with a country, the operator's own before the starter's, rated, and then the older."""
    return tuple_(
        place.country.is_(None), place.source == starter.SOURCE, place.rating.is_(None), place.number
    )


def has_no_better_twin(in_view: Sequence[ColumnElement[bool]]) -> ColumnElement[bool]:
    """`in_view` holds the conditions that a Twin must meet to be shown instead."""
    return or_(
        ~PlaceRow.has_twin,
        ~exists().where(are_twins(PlaceRow, Twin), _standing(Twin) < _standing(PlaceRow), *in_view),
    )


def none_of(place_ids: Sequence[str] | Select[str]) -> ColumnElement[bool]:
    """Leaves out these places, under whichever source they are listed."""
    twin_of_one = exists().where(are_twins(PlaceRow, Twin), Twin.id.in_(place_ids))
    return and_(PlaceRow.id.not_in(place_ids), or_(~PlaceRow.has_twin, ~twin_of_one))
