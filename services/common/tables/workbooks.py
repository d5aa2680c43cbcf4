"""Excel workbooks."""

import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..problems import Invalid
from .columns import Columns, Table, tidy
from .grids import HEADER_WITHIN, Line, header_merit, read_grid
from .spreadsheet_text import from_spreadsheet_text
from .unpacking import MAX_CELLS, MAX_UNPACKED, check_size, check_zip, unpacked_limit, unzip

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,10})""")


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def read_workbook(name: str, content: bytes, columns: Columns) -> Table:
    """Read the visible sheet whose header has the most known headings."""
    try:
        _check_archive(name, content)
        sheets = dict(_sheets(content))
    except (BadZipFile, CalamineError, EOFError, RuntimeError, ValueError, zlib.error) as error:
        raise Invalid(f"{name} is a damaged or locked workbook ({error}).") from None
    if not sheets:
        raise Invalid(f"{name} is empty.")
    headers = {
        title: max(lines[:HEADER_WITHIN], key=lambda line: header_merit(line, columns))
        for title, lines in sheets.items()
    }
    known = {title: len(columns.find(cells)) for title, (_, cells) in headers.items()}
    best, *rest = sorted(known, key=known.__getitem__, reverse=True)
    table = read_grid(name, headers[best], sheets[best], columns)
    if rest and known[rest[0]] == known[best]:
        raise Invalid(f'{name} has two sheets that fit, "{best}" and "{rest[0]}". Save each as its own file.')
    notes = [f'{name}: sheet "{best}" was read, and not {", ".join(rest)}.'] if rest else []
    return Table(table.headings, table.rows, notes)


def _check_archive(name: str, content: bytes) -> None:
    """Calamine unpacks a sheet whole, lays out every cell between its corners, filled or not, and copies
    a shared text into each cell that has it.
    """
    check_zip(name, content)
    with ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        if "xl/workbook.xml" not in archive.namelist():
            raise Invalid(f"{name} is a zip archive but no xlsx workbook. Unpack it, or save it as xlsx.")
        check_size(
            name, sum(part.file_size for part in parts), unpacked_limit(content), "bytes when unpacked"
        )
        cells, lengths, uses = 0, [], Counter[int]()
        for part in parts:
            xml = unzip(name, archive, part)
            cells += _area(xml)
            uses.update(int(use[1]) for use in _SHARED_TEXT_USE.finditer(xml))
            if part.filename.lower().endswith("sharedstrings.xml"):
                lengths = [len(text) for text in _SHARED_TEXT.split(xml)[1:]]
    check_size(name, cells, MAX_CELLS, "cells, counting the empty ones between those in use")
    copied = sum(length * uses[at] for at, length in enumerate(lengths))
    check_size(name, copied, MAX_UNPACKED, "bytes when unpacked")


def _area(sheet: bytes) -> int:
    letters, height = set(), 0
    for cell in _FILLED_CELL.finditer(sheet):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    width = 0
    for letter in max(letters, key=lambda column: (len(column), column), default=b""):
        width = 26 * width + letter - ord("A") + 1
    return width * height


def _sheets(content: bytes) -> Iterator[tuple[str, list[Line]]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for sheet in workbook.sheets_metadata:
        shown = sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        if shown and (lines := _lines(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))):
            yield sheet.name, lines


def _lines(sheet: CalamineSheet) -> list[Line]:
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_cell(value) for value in row] for row in values]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right:  # A cell merged downwards, such as a city, belongs to each row beside it.
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    return [(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]


def _cell(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float):
        return f"{value:.15g}"  # The digits that Excel shows, and no ".0" on a whole number.
    return from_spreadsheet_text(tidy(str(value)))
