"""Lists that come a page at a time."""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from pydantic import Field, TypeAdapter

from .problems import Invalid
from .schemas import Input, Output

Item = TypeVar("Item")
Row = TypeVar("Row")
Position = TypeVar("Position")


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


class Page(Output, Generic[Item]):
    items: list[Item]
    next: str | None = None


def cursor_at(position: Any) -> str:
    return base64.urlsafe_b64encode(json.dumps(position).encode()).decode().rstrip("=")
