"""The mirror's parts, and how they are read from the database."""

from collections.abc import Collection, Iterator
from itertools import batched
from typing import Any, Self

import numpy as np
from sqlalchemy import Executable, func, select, type_coerce
from sqlalchemy.orm import Session
from sqlalchemy.types import NullType

from ...common.callers import Caller
from ..catalogue import Filters
from ..tables import MarkRow, PairRow, PlaceRow, RatingRow, UserRow, is_any
from .changes import Changes
from .links import Links, Records
from .people import USER_COLUMNS, UserColumns
from .places import PLACE_COLUMNS, PlaceColumns
from .slots import Labels, Mask, Slots
from .twins import Twins

BATCH = 2000
LINKED = ("ratings", "pairs", "marks")


def _columns_of(table: Any, *names: str) -> Any:
    """One row of lists, which is far quicker to read than as many rows."""
    columns = (getattr(table, name) for name in ("user_id", "place_id", *names))
    lists = (type_coerce(func.array_agg(column), NullType()) for column in columns)
    return select(*lists).where(is_any(table.user_id))


_PLACES = PLACE_COLUMNS.where(is_any(PlaceRow.number))
_USERS = USER_COLUMNS.where(is_any(UserRow.number))
_RATINGS = _columns_of(RatingRow, "number", "source", "rating")
_PAIRS = _columns_of(PairRow, "id", "source", "similar_place_id")
_DISMISSALS = _columns_of(MarkRow, "number").where(MarkRow.mark == "dismissed")


class Mirror:
    def __init__(self) -> None:
        self.places, self.users = PlaceColumns(), UserColumns()
        self.twins = Twins(self.places)
        self.ratings = Links(("rating", "f4"))
        self.pairs = Links(("other", "i4"))
        """Each pair both ways round. The way that it was told has an odd number."""
        self.dismissals = Links()
        self._origins = Labels()

    @classmethod
    def read(cls, db: Session) -> Self:
        """`db` must see one moment throughout, here and in `update`."""
        mirror, users = cls(), db.scalars(select(UserRow.number).order_by(UserRow.number)).all()
        # Type by type, so that a search of one type scans one stretch of each array.
        places = db.scalars(select(PlaceRow.number).order_by(PlaceRow.type, PlaceRow.number)).all()
        mirror.update(db, {"places": places, "users": users, **dict.fromkeys(LINKED, users)})
        return mirror

    def update(self, db: Session, changes: Changes) -> None:
        if numbers := changes.get("places"):
            _reread(db, self.places, _PLACES, PlaceRow, numbers)
            self.twins = Twins(self.places)
        if numbers := changes.get("users"):
            released = _reread(db, self.users, _USERS, UserRow, numbers)
            if len(released):
                self._set_ratings(released, self.ratings.joined([]))
                self._set_pairs(released, self.pairs.joined([]))
                self.dismissals.replace(released, self.dismissals.joined([]))
        if len(users := self.users.numbered(list(changes.get("ratings", ())))):
            self._set_ratings(users, self.ratings.joined(self._ratings(db, users)))
        if len(users := self.users.numbered(list(changes.get("pairs", ())))):
            self._set_pairs(users, self.pairs.joined(self._pairs(db, users)))
        if len(users := self.users.numbered(list(changes.get("marks", ())))):
            self.dismissals.replace(users, self.dismissals.joined(self._marks(db, users)))

    def _set_ratings(self, users: Slots, records: Records) -> None:
        for sign, changed in zip((-1, 1), self.ratings.replace(users, records), strict=True):
            np.add.at(self.users.rated, changed["user"], np.int32(sign))
            np.add.at(self.places.raters, changed["place"], np.int32(sign))
            np.add.at(self.places.total, changed["place"], sign * changed["rating"].astype(float))
            self.places.weigh_fame(np.unique(changed["place"]))

    def _set_pairs(self, users: Slots, records: Records) -> None:
        for sign, changed in zip((-1, 1), self.pairs.replace(users, records), strict=True):
            np.add.at(self.places.paired, changed["place"][changed["number"] % 2 == 1], np.int32(sign))

    def _linked(self, db: Session, query: Executable, users: Slots) -> Iterator[tuple[Any, ...]]:
        for some in batched(users.tolist(), BATCH):
            ids = [self.users.ids[slot] for slot in some]
            user_ids, place_ids, *rest = db.execute(query, {"wanted": ids}).one()
            if user_ids:
                yield self.users.slots(user_ids), self.places.slots(place_ids), *rest

    def _ratings(self, db: Session, users: Slots) -> Iterator[Records]:
        for user, place, number, source, rating in self._linked(db, _RATINGS, users):
            origin = self._origins.encode(source)
            yield self.ratings.records(number=number, user=user, place=place, origin=origin, rating=rating)

    def _pairs(self, db: Session, users: Slots) -> Iterator[Records]:
        for user, place, number, source, similar in self._linked(db, _PAIRS, users):
            both, other = {"user": user, "origin": self._origins.encode(source)}, self.places.slots(similar)
            yield self.pairs.records(number=2 * np.array(number) + 1, place=place, other=other, **both)
            yield self.pairs.records(number=2 * np.array(number), place=other, other=place, **both)

    def _marks(self, db: Session, users: Slots) -> Iterator[Records]:
        for user, place, number in self._linked(db, _DISMISSALS, users):
            yield self.dismissals.records(number=number, user=user, place=place)

    def listed(self, filters: Filters, caller: Caller) -> Mask:
        """The places that meet the filters, each under its best source."""
        mask = self.places.meeting(filters, caller)
        mask[self.twins.hidden(mask)] = False
        return mask

    def open_to(self, caller: Caller, records: Records) -> Records:
        """A site learns from its own users, and from what was imported for the sources that it sees."""
        if not caller.user_source:
            return records
        origin = np.ascontiguousarray(records["origin"])
        imported = origin != 0 if caller.sources is None else self._origins.among(origin, caller.sources)
        return records.take(np.flatnonzero(imported | self.users.of_site(caller, records["user"])))


def _reread(
    db: Session, columns: PlaceColumns | UserColumns, query: Executable, table: Any, numbers: Collection[int]
) -> Slots:
    """Returns the slots that were released."""
    wanted = list(numbers)
    if len(held := columns.numbered(wanted)):
        # First, since a row that is gone may have left its id to a new one.
        there = db.scalars(select(table.number).where(is_any(table.number)), {"wanted": wanted}).all()
        columns.release(held := held[~np.isin(columns.numbers[held], there)])
    columns.reserve(len(wanted))
    for some in batched(wanted, BATCH):
        columns.store(db.connection().execute(query, {"wanted": list(some)}).all())
    return held
