"""The parts of a report, which the terminal, an HTML file and the operator's pages all show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Section:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    chart: dict[str, Any] | None = None
    """An Altair chart's `to_dict()`. The terminal shows only the table."""


def number(value: float | None, form: str = ".2f") -> str:
    return "–" if value is None else format(value, form)
