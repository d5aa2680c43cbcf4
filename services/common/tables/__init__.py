"""Reads the tables that people export: CSV, TSV, xlsx, JSON and JSON Lines, gzipped or not."""

import re
from dataclasses import replace

from .columns import Columns, Row, Table, heading_key, tidy
from .decoding import decode
from .delimited import read_delimited
from .records import holds_records, leaves, read_records, storable
from .spreadsheet_text import as_spreadsheet_text
from .unpacking import gunzip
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
        text = _without_wrapping(text)
        read = read_records if holds_records(text) else read_delimited
        table = replace(read(name, text, columns), notes=notes)
    for field in table.headings:
        _restore_whole_numbers(table.rows, field)
    return table


def _without_wrapping(text: str) -> str:
    """Without opening comments, or the code fence that comes along from a README. Line numbers stay."""
    text = re.sub(r"\A(?:\s*(?:```|// )[^\r\n]*\n?)+", lambda found: "\n" * found[0].count("\n"), text)
    return text.rstrip().removesuffix("```") if text[-20:].rstrip().endswith("\n```") else text


def _restore_whole_numbers(rows: list[Row], field: str) -> None:
    """Dataframes write a column of whole numbers with gaps as 17.0, which as an id would not match 17."""
    if all(_WHOLE_WITH_POINT.fullmatch(row.fields[field]) for row in rows if field in row.fields):
        for row in rows:
            if field in row.fields:
                row.fields[field] = row.fields[field].removesuffix(".0")
