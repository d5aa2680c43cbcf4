"""What the commands print of an import's result."""

from collections.abc import Callable
from typing import Any

lazy from rich.table import Table

from .terminal import messages, output, plain

REJECTIONS_SHOWN = 20
OUTCOMES = ("added", "updated", "unchanged")


def outcomes(result: dict[str, Any]) -> str:
    return ", ".join(f"{result[outcome]:,} {outcome}" for outcome in OUTCOMES)


def print_counts(result: dict[str, Any]) -> None:
    removed = f", {result['removed']:,} removed" if result["removed"] else ""
    output.print(f"{outcomes(result)}{removed}, {result['rejected_count']:,} rejected.")
    if "analysis" in result:
        messages.print(f"They are being analysed; to watch: roamkin jobs follow {result['analysis']}")


def print_faults(result: dict[str, Any], describe: Callable[[dict[str, Any]], object]) -> None:
    for note in result.get("notes", []):
        messages.print(plain(note))
    for rejection in result["rejected"][:REJECTIONS_SHOWN]:
        messages.print(plain(describe(rejection)))
    if result["rejected_count"] > REJECTIONS_SHOWN:
        messages.print(f"... and {result['rejected_count'] - REJECTIONS_SHOWN:,} more; --json lists them.")


def print_reading(result: dict[str, Any]) -> None:
    """A line for each field: the column that it comes from, and its value in the first rows."""
    sample = result["sample"][:3]
    table = Table("Field", "Column", *(f"Row {number + 1}" for number in range(len(sample))), box=None)
    for field in sample[0] if sample else result["columns"]:
        values = [_brief(row.get(field)) for row in sample]
        if any(values) or field in result["columns"]:
            table.add_row(field, plain(result["columns"].get(field)), *values)
    output.print(table)
    output.print(f"{result['rows']:,} rows, {result['rejected_count']:,} rejected. Nothing was written.")


def _brief(value: Any) -> str:
    text = " ".join(plain(", ".join(value) if isinstance(value, dict) else value).split())
    return text if len(text) <= 60 else f"{text[:59]}…"
