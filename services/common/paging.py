"""Lists that come a page at a time."""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field, TypeAdapter

from .problems import Invalid
from .schemas import Input, Output

Item = TypeVar("Item")
Row = TypeVar("Row")
Position = TypeVar("Position")

DEPTH = 1000
"""How far down a ranking can be paged."""
Serial = Annotated[int, Field(ge=0, lt=2**63)]
_WINDOW = TypeAdapter(tuple[Annotated[int, Field(ge=0, le=DEPTH)], Serial])


class Paging(Input):
    limit: int = Field(20, ge=1, le=200)
    cursor: str | None = Field(None, max_length=8000, description="`next` from the page before")

    def position(self, shape: TypeAdapter[Position]) -> Position | None:
        if not self.cursor:
            return None
        try:
            return shape.validate_json(base64.urlsafe_b64decode(self.cursor + "=="))
        except ValueError:
            raise Invalid("cursor: pass the `next` value of the page before, unchanged.") from None

    def cut(self, rows: Sequence[Row], position: Callable[[Row], Any]) -> tuple[Sequence[Row], str | None]:
        """Split `limit + 1` fetched rows into a page and the cursor that follows its last row."""
        page = rows[: self.limit]
        return page, cursor_at(position(page[-1])) if len(rows) > self.limit else None


class RankedPaging(Paging):
    """Pages of a ranking, which is computed anew for each. The cursor holds an offset and a watermark."""

    def window(self, newest: Callable[[], int]) -> tuple[int, int]:
        """Where the page starts, and the newest row that the first page could see."""
        return self.position(_WINDOW) or (0, newest())

    def cursor_after(self, window: tuple[int, int], total: int) -> str | None:
        end = window[0] + self.limit
        return cursor_at((end, window[1])) if end < min(total, DEPTH) else None


class Page(Output, Generic[Item]):
    items: list[Item]
    next: str | None = None


def cursor_at(position: Any) -> str:
    return base64.urlsafe_b64encode(json.dumps(position).encode()).decode().rstrip("=")
