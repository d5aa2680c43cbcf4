"""Listing places, and searching them by name."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, TypeAdapter
from sqlalchemy import ColumnElement, tuple_
from sqlalchemy.orm import Session

from ..common.callers import Caller
from ..common.catalogue import OneOrMore
from ..common.ids import fold
from ..common.paging import Paging
from ..common.schemas import Name, Storable
from .catalogue import SHOWN, Filters, Place, Places
from .mirror.live import mirrored
from .tables import PlaceRow

FEW = 3000
_POSITION = TypeAdapter(tuple[Annotated[int, Field(ge=0, le=3)], Storable, Storable])


class Search(Filters, Paging):
    q: Name = Field("", description="Words of the name, in any case and with or without accents")
    id: Annotated[list[Storable], Field(max_length=200), OneOrMore] = Field(
        [], description="Only these places, even where another source lists them too"
    )


def _tiers(typed: str) -> dict[int, list[ColumnElement[bool]]]:
    """Names that start with the query, then those with a word that does, then the rest."""
    words, name = fold(typed), PlaceRow.name_key
    if not words:
        return {0: [PlaceRow.name.contains(typed, autoescape=True)] if typed else []}
    starts, word_starts = name.like(f"{words}%"), name.like(f"% {words}%")
    within = [name.like(f"%{word}%") for word in words.split()]
    return {1: [starts], 2: [word_starts, ~starts], 3: [*within, ~starts, ~word_starts]}


def _in_view(
    db: Session, caller: Caller, search: Search
) -> tuple[list[ColumnElement[bool]], NDArray[np.int64]]:
    """Conditions for the places to show, and the numbers of those that a better source lists too."""
    none = np.zeros(0, np.int64)
    if search.id:
        return [PlaceRow.id.in_(search.id), *search.conditions(caller)], none
    with mirrored(db) as mirror:
        numbers, mask = mirror.places.numbers, mirror.places.meeting(search, caller)
        if np.count_nonzero(mask) > FEW or not search.circle():
            return search.conditions(caller), numbers[mirror.twins.hidden(mask)]
        # No index finds a circle.
        return [PlaceRow.number.in_(numbers[mirror.listed(search, caller)].tolist())], none


def _shown(
    db: Session, query: Any, after: Sequence[str], hidden: NDArray[np.int64], batch: int
) -> Iterator[Any]:
    order = (PlaceRow.name_key, PlaceRow.id)
    while True:
        onward = [tuple_(*order) > tuple(after)] if after else []
        rows = db.execute(query.where(*onward).order_by(*order).limit(batch)).all()
        yield from compress(rows, ~np.isin([row.number for row in rows], hidden))
        if len(rows) < batch:
            return
        after, batch = (rows[-1].name_key, rows[-1].id), 2 * batch


def search_places(db: Session, caller: Caller, search: Search) -> Places:
    """Tier by tier, each alphabetically, so that an index can stop at a full page."""
    in_view, hidden = _in_view(db, caller, search)
    query = SHOWN.add_columns(PlaceRow.name_key, PlaceRow.number).where(*in_view)
    reached, *after = search.position(_POSITION) or (0,)
    found = (
        (tier, row)
        for tier, conditions in _tiers(search.q).items()
        if tier >= reached
        for row in _shown(
            db, query.where(*conditions), after if tier == reached else (), hidden, search.limit + 1
        )
    )
    page = list(islice(found, search.limit + 1))
    rows, cursor = search.cut(page, lambda one: (one[0], one[1].name_key, one[1].id))
    return Places(items=[Place(**row._asdict()) for _, row in rows], next=cursor)
