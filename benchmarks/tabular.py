"""Tables in, as CSV, and out, as Markdown."""

import csv
import gzip
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def markdown(headings: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 3) -> str:
    def cell(value: object) -> str:
        return f"{value:,.{digits}f}" if isinstance(value, float) else str(value).replace("|", r"\|")

    head, *lines = (f"| {' | '.join(map(cell, row))} |" for row in (headings, *rows))
    return "\n".join([head, "|---" * len(headings) + "|", *lines, ""])
