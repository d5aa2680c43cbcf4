"""Rows of cells under a header, whether from a text file or a worksheet."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ..problems import Invalid
from .columns import Columns, Row, Table
from .unpacking import MAX_COLUMNS, check_size

HEADER_WITHIN = 30

Line = tuple[int, list[str]]
"""A line's number and its cells."""

_TOTALS = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?( [-\d.,\s]+)?")


def header_merit(line: Line, columns: Columns) -> tuple[int, int, int]:
    """The header is the line with the most known headings; failing that the widest, and then the first."""
    number, cells = line
    known = len(columns.find(cells[:MAX_COLUMNS]))
    return known, 0 if known else sum(map(bool, cells)), -number


def read_grid(name: str, header_line: Line, lines: Iterable[Line], columns: Columns) -> Table:
    start, header = header_line
    check_size(name, len(header), MAX_COLUMNS, "columns")
    positions = columns.require(name, header)
    spellings = Counter(heading.casefold() for heading in header)
    for position in positions.values():
        if spellings[header[position].casefold()] > 1:
            raise Invalid(f'{name} has two columns called "{header[position]}". Rename one of them.')
    body = [(line, cells) for line, cells in lines if line > start and any(cells) and cells != header]
    others = _other_headings(header, set(positions.values()))
    widths = _sound_widths(header, body)
    rows = []
    for line, cells in body:
        if len(cells) in widths and not any(cells[len(header) :]):
            rows.append(Row(line, _picked(cells, positions), _picked(cells, others)))
        else:
            rows.append(Row(line, {}, {}, _width_fault(len(cells), len(header))))
    if len(rows) > 1 and _TOTALS.fullmatch(" ".join(filter(None, body[-1][1]))):
        rows[-1] = replace(rows[-1], fault="it is a row of totals")
    return Table({field: header[position] for field, position in positions.items()}, rows)


def _picked(cells: list[str], positions: dict[str, int]) -> dict[str, str]:
    return {name: cells[index] for name, index in positions.items() if index < len(cells) and cells[index]}


def _other_headings(header: list[str], taken: set[int]) -> dict[str, int]:
    others: dict[str, int] = {}
    for index, heading in enumerate(header):
        if index not in taken:
            others[heading if heading and heading not in others else f"column {index + 1}"] = index
    return others


def _sound_widths(header: list[str], body: list[Line]) -> set[int]:
    """A cell too many or too few shifts those after it, unless a spare separator ends most lines."""
    named = max((index + 1 for index, heading in enumerate(header) if heading), default=0)
    usual = Counter(len(cells) for _, cells in body).most_common(1)
    return {*range(named, len(header) + 1), *(width for width, _ in usual if width > named)}


def _width_fault(cells: int, headings: int) -> str:
    advice = (
        "quote text that holds the separator"
        if cells > headings
        else "give every column a cell, even an empty one"
    )
    return f"it has {cells} {'cell' if cells == 1 else 'cells'} under {headings} headings; {advice}"
