"""Lists that come a page at a time."""

import base64
import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute, Session

from .problems import Invalid
from .schemas import Input, Output

DEPTH = 1000
"""How far down a ranking can be paged."""
Serial = Annotated[int, Field(ge=0, lt=2**63)]
_BAD_CURSOR = "cursor: pass the `next` value of the page before, unchanged."


class Paging(Input):
    limit: int = Field(20, ge=1, le=200)
    cursor: str | None = Field(None, max_length=8000, description="`next` from the page before")

    def position[Position](self, shape: TypeAdapter[Position]) -> Position | None:
        if not self.cursor:
            return None
        try:
            return shape.validate_json(base64.urlsafe_b64decode(self.cursor + "=="))
        except ValueError:
            raise Invalid(_BAD_CURSOR) from None

    def newest[Row](
        self, db: Session, query: Select[Row], number: InstrumentedAttribute[int]
    ) -> tuple[Sequence[Row], str | None]:
        """A page of a table's rows, by falling serial number."""
        if (before := self.position(TypeAdapter[int](Serial))) is not None:
            query = query.where(number < before)
        rows = db.scalars(query.order_by(number.desc()).limit(self.limit + 1)).all()
        return self.cut(rows, lambda row: getattr(row, number.key))

    def cut[Row](
        self, rows: Sequence[Row], position: Callable[[Row], Any]
    ) -> tuple[Sequence[Row], str | None]:
        """Split `limit + 1` fetched rows into a page and the cursor that follows its last row."""
        page = rows[: self.limit]
        return page, _encoded(json.dumps(position(page[-1])).encode()) if len(rows) > self.limit else None


class RankedPaging(Paging):
    """Pages of a ranking, which is computed anew for each and shifts with every rating or pair.

    An offset would repeat items, so the cursor holds a four-byte hash of each one already served.
    """

    def _served(self) -> list[bytes]:
        try:
            packed = base64.urlsafe_b64decode(f"{self.cursor or ''}==")
        except ValueError:
            raise Invalid(_BAD_CURSOR) from None
        if len(packed) % 4 or len(packed) > 4 * DEPTH or (self.cursor and not packed):
            raise Invalid(_BAD_CURSOR)
        return [packed[at : at + 4] for at in range(0, len(packed), 4)]

    def reach(self) -> int:
        """How much of the ranking is sure to hold this page, and to show whether another follows."""
        return len(self._served()) + self.limit + 1

    def unseen[Row](self, ranking: Iterable[Row], key: Callable[[Row], str]) -> tuple[list[Row], str | None]:
        """The best rows not yet served, and the cursor that follows them."""
        served = self._served()
        seen, room = set(served), min(self.limit, DEPTH - len(served))
        hashed = ((row, hashlib.blake2s(key(row).encode(), digest_size=4).digest()) for row in ranking)
        fresh = [(row, mark) for row, mark in hashed if mark not in seen]
        served += [mark for _, mark in fresh[:room]]
        more = len(fresh) > room and len(served) < DEPTH
        return [row for row, _ in fresh[:room]], _encoded(b"".join(served)) if more else None


class Page[Item](Output):
    items: list[Item]
    next: str | None = None


def _encoded(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode().rstrip("=")
