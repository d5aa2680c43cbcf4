"""Reads the tables that people export: CSV, TSV, xlsx, JSON and JSON Lines, gzipped or not."""

import re
from dataclasses import replace

from .columns import Columns, Row, Table, heading_key, tidy
from .delimited import as_spreadsheet_text, read_delimited
from .records import holds_records, leaves, read_records, storable
from .unpacking import decode, gunzip
from .workbooks import is_workbook, read_workbook

__all__ = [
    "Columns",
    "Row",
    "Table",
    "as_spreadsheet_text",
    "heading_key",
    "leaves",
    "read_table",
    "storable",
    "tidy",
]

_WHOLE_WITH_POINT = re.compile(r"\d+\.0")


def read_table(name: str, content: bytes, columns: Columns) -> Table:
    """The content decides the format; `name` is for messages."""
    content = gunzip(name, content)
    if is_workbook(content):
        table = read_workbook(name, content, columns)
    else:
        text, notes = decode(name, content)
        read = read_records if holds_records(text) else read_delimited
        table = replace(read(name, text, columns), notes=notes)
    for field in table.headings:
        _restore_whole_numbers(table.rows, field)
    return table


def _restore_whole_numbers(rows: list[Row], field: str) -> None:
    """Dataframes write a column of whole numbers with gaps as 17.0, which as an id would not match 17."""
    if all(_WHOLE_WITH_POINT.fullmatch(row.fields[field]) for row in rows if field in row.fields):
        for row in rows:
            if field in row.fields:
                row.fields[field] = row.fields[field].removesuffix(".0")
