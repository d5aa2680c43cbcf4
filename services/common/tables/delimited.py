"""CSV with any usual separator, and text that a spreadsheet must not take for something else."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from ..problems import Invalid
from .columns import Columns, Table, tidy
from .grids import HEADER_WITHIN, Line, header_merit, read_grid
from .unpacking import MAX_CELLS, MAX_UNPACKED, check_size

SEPARATORS = ",;\t|"
# A spreadsheet would run a formula, drop leading zeros, round a long number, or make a date of 3/12.
_NOT_LEFT_ALONE = re.compile(r"'*(?:[-=+@\t\r]|(?:0\d+|\d{12,}|\d+[/-]\d+|\d+[eE]\d+)$)")

csv.field_size_limit(MAX_UNPACKED)


def as_spreadsheet_text(text: str) -> str:
    """Text with an apostrophe before it where a spreadsheet needs one. Reading takes it off again."""
    return f"'{text}" if _NOT_LEFT_ALONE.match(text) else text


def _cell(text: str) -> str:
    text = text.strip() if text.isascii() and "\0" not in text else tidy(text)
    return text[1:] if text.startswith("'") and _NOT_LEFT_ALONE.match(text) else text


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

    def source() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text, newline=None)
        ended = True

    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if ended:  # Only a quoted cell makes the reader run off the end in the middle of a record.
            raise Invalid(f'{name} line {line}: a quotation mark (") opens here and is never closed.')
        yield line, [_cell(cell) for cell in cells]
        line = reader.line_num + 1
