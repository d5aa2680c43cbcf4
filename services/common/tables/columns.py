"""What an import asks of a file, and what it gets back."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from ..ids import fold
from ..problems import Invalid


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """The same for "Review Count", "reviewCount" and "review_count", and for "a.b" and "a/b"."""
    return fold(heading).replace(" ", "") or heading


def tidy(text: str) -> str:
    """Text as every format gives it: composed accents, one kind of line end, no NUL, no outer spaces."""
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text.replace("\0", ""))).strip()


@dataclass(frozen=True)
class Columns:
    """The fields that an import understands, each with the other headings it goes by, best first."""

    headings: Mapping[str, Sequence[str]]
    required: Sequence[str]
    chosen: Mapping[str, str] = field(default_factory=dict)
    """Headings that the operator picked, by field. An empty one leaves the field unread."""

    @cached_property
    def _wanted(self) -> list[tuple[str, Sequence[str]]]:
        picked = [(name, [heading]) for name, heading in self.chosen.items() if heading]
        usual = [(name, [name, *others]) for name, others in self.headings.items() if name not in self.chosen]
        return [*picked, *usual]

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each field that the header has."""
        positions: dict[str, list[int]] = {}
        for index, heading in enumerate(header):
            positions.setdefault(heading_key(heading[:300]), []).append(index)
        found: dict[str, int] = {}
        for name, headings in self._wanted:
            for heading in headings:
                matches = positions.get(heading_key(heading), [])
                if free := [index for index in matches if name in self.chosen or index not in found.values()]:
                    exact = (index for index in free if header[index].casefold() == heading.casefold())
                    found[name] = next(exact, free[0])
                    break
        return found

    def require(self, file: str, header: Sequence[str]) -> dict[str, int]:
        """As `find`, but a header that lacks a required or chosen column is refused."""
        found = self.find(header)
        for wanted in (*(name for name, heading in self.chosen.items() if heading), *self.required):
            if wanted not in found:
                raise Invalid(
                    f'{file} has no column "{self.chosen.get(wanted) or wanted}"; its columns are '
                    f"{', '.join(header)[:300]}. Say which to use with --column {wanted}=HEADING."
                )
        return found


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    fields: dict[str, str]
    """The cells of known columns, by field. Empty cells are left out."""
    others: dict[str, Any]
    """The cells of other columns, by heading: text, or from JSON the values as they are."""
    fault: str | None = None


@dataclass(frozen=True)
class Table:
    headings: dict[str, str]
    """The heading that each field is read from."""
    rows: list[Row]
    notes: Sequence[str] = ()
    """Choices made in reading that the operator should be shown."""
