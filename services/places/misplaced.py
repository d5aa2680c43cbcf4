"""Columns that hold another field than their heading says."""

import re
import shlex

from ..common.problems import Invalid
from ..common.tables import Row, Table
from .place_cells import is_unknown, read_cell

ROWS_CHECKED = 500
_RIVALS = {"rating": "ranking", "ranking": "rating", "review_count": "rating", "latitude": "longitude"}


def column_advice(table: Table, row: Row, field: str) -> str:
    """For a cell that could not be read, the options that would read it as what it seems to be."""
    rival = _likelier_field(field, row.fields.get(field, ""))
    if not rival:
        return ""
    choices = [f"{rival}={table.headings[field]}"]
    if rival in row.fields and not _fault(field, row.fields[rival]):
        choices.append(f"{field}={table.headings[rival]}")
    return f"Is this the {rival}? Pass {' '.join(f'--column {shlex.quote(choice)}' for choice in choices)}"


def refuse_misplaced_columns(name: str, table: Table) -> None:
    """When most of a column is wrong, the rows that happen to pass are wrong too, so none may go in."""
    for field in _RIVALS:
        rows = [row for row in table.rows[:ROWS_CHECKED] if not is_unknown(field, row.fields.get(field, "?"))]
        faults = [(row, fault) for row in rows if (fault := _fault(field, row.fields[field]))]
        if len(faults) > max(1, len(rows) / 2):
            row, fault = faults[0]
            advice = column_advice(table, row, field) or (
                f"Name the right column with --column {field}=HEADING, "
                f"or keep this one as an attribute with --column {field}= and no heading"
            )
            raise Invalid(
                f"{name} line {row.line}: {field} {fault}, like most of column "
                f'"{table.headings[field]}". {advice}.'
            )


def _fault(field: str, text: str) -> str | None:
    try:
        read_cell(field, text)
    except ValueError as error:
        return str(error)
    return None


def _likelier_field(field: str, text: str) -> str | None:
    if field == "rating" and re.fullmatch(r"\d+([.,]\d+)?", text):  # It may well be on a scale to 10 or 100.
        return None
    rival = _RIVALS.get(field)
    return rival if rival and not _fault(rival, text) else None
