"""CSV with any usual separator."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from ..problems import Invalid
from .columns import Columns, Table, tidy
from .grids import HEADER_WITHIN, Line, header_merit, read_grid
from .spreadsheet_text import from_spreadsheet_text
from .unpacking import MAX_CELLS, MAX_UNPACKED, check_size

SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_UNPACKED)


def _cell(text: str) -> str:
    return from_spreadsheet_text(text.strip() if text.isascii() and "\0" not in text else tidy(text))


def read_delimited(name: str, text: str, columns: Columns) -> Table:
    separator, header = _find_header(name, text, columns)
    check_size(name, text.count(separator), MAX_CELLS, "cells")
    return read_grid(name, header, _lines(name, text, separator), columns)


def _find_header(name: str, text: str, columns: Columns) -> tuple[str, Line]:
    """The separator and the early line that, together, make the best header."""
    start = io.StringIO(text[:300_000], newline=None)
    candidates = [
        (separator, (number, [_cell(cell) for cell in cells]))
        for number, line in islice(
            ((n, line) for n, line in enumerate(start, 1) if line.strip()), HEADER_WITHIN
        )
        for separator in SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
    ]
    if not candidates:
        raise Invalid(f"{name} is empty.")
    return max(candidates, key=lambda found: (header_merit(found[1], columns), len(found[1][1])))


def _lines(name: str, text: str, separator: str) -> Iterator[Line]:
    """Each record's cells, with the line on which it starts."""
    ended = False
    record: list[str] = []

    def source() -> Iterator[str]:
        nonlocal ended
        for content in io.StringIO(text, newline=None):
            record.append(content)
            yield content
        ended = True

    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        # Only a quoted cell makes the reader run off the end in the middle of a record.
        if ended or (len(record) > 1 and not _well_quoted(record, separator)):
            raise Invalid(f'{name} line {line}: a quotation mark (") opens here and is never closed.')
        yield line, [_cell(cell) for cell in cells]
        line = reader.line_num + 1
        record.clear()


def _well_quoted(record: list[str], separator: str) -> bool:
    """A stray quotation mark swallows every row up to the next one, which then stands inside a cell."""
    try:
        next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
