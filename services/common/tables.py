"""Reads the tables that people export: any usual separator, a title above the header, gzipped or not."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from charset_normalizer import from_bytes

from .ids import fold
from .problems import Invalid

MAX_UNPACKED = 500 * 2**20
SEPARATORS = ",;\t|"
HEADER_WITHIN = 30

csv.field_size_limit(MAX_UNPACKED)


@dataclass(frozen=True)
class Columns:
    """The fields that an import understands, each with the other headings it goes by."""

    headings: Mapping[str, Sequence[str]]
    required: Sequence[str]
    chosen: Mapping[str, str] = field(default_factory=dict)
    """Headings that the operator picked, by field."""

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each field that the header has."""
        keys = [_key(heading) for heading in header]
        found = {
            name: keys.index(_key(heading)) for name, heading in self.chosen.items() if _key(heading) in keys
        }
        for name, others in self.headings.items():
            matches = (
                index for known in (name, *others) for index, key in enumerate(keys) if key == _key(known)
            )
            position = next((index for index in matches if index not in found.values()), None)
            if name not in self.chosen and position is not None:
                found[name] = position
        return found


@dataclass(frozen=True)
class Row:
    line: int
    fields: dict[str, str]
    """The cells of known columns, by field. Empty cells are left out."""
    others: dict[str, str]
    """The cells of other columns, by heading."""
    fault: str | None = None


@dataclass(frozen=True)
class Table:
    headings: dict[str, str]
    """The heading that each field is read from."""
    rows: list[Row]


def read_table(name: str, content: bytes, columns: Columns) -> Table:
    text = _text(name, content)
    separator, header_line, header = _find_header(name, text, columns)
    positions = columns.find(header)
    for wanted in (*columns.chosen, *columns.required):
        if wanted not in positions:
            raise Invalid(
                f'{name} has no column "{columns.chosen.get(wanted, wanted)}"; its columns are '
                f"{', '.join(header)[:300]}. Say which to use with --column {wanted}=HEADING."
            )
    for position in positions.values():
        if [_key(heading) for heading in header].count(_key(header[position])) > 1:
            raise Invalid(f'{name} has two columns called "{header[position]}". Rename one of them.')
    rows = [
        _row(line, cells, header, positions)
        for line, cells in _records(name, text, separator)
        if line > header_line and any(cells) and cells != header
    ]
    return Table({name: header[position] for name, position in positions.items()}, rows)


def _key(heading: str) -> str:
    return fold(heading).replace(" ", "") or heading


def _text(name: str, content: bytes) -> str:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_UNPACKED + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Invalid(f"{name} is a damaged gzip file ({error}).") from None
        if len(content) > MAX_UNPACKED:
            raise Invalid(f"{name} unpacks to more than 500 MB. Split it.")
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise Invalid(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
    return str(decoded)


def _records(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's cells, with the line on which it starts."""
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text, newline=None)
        ended = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if ended:  # Only a quoted cell makes the reader run off the end in the middle of a record.
            raise Invalid(f'{name} line {line}: a quotation mark (") opens here and is never closed.')
        yield line, [cell.replace("\0", "").strip() for cell in cells]
        line = reader.line_num + 1


def _find_header(name: str, text: str, columns: Columns) -> tuple[str, int, list[str]]:
    """The separator and the early line that, together, show the most known headings."""
    start = islice(io.StringIO(text[:1_000_000], newline=None), HEADER_WITHIN)
    candidates = [
        (
            separator,
            line,
            [
                cell.strip()
                for cell in next(csv.reader([content], delimiter=separator, skipinitialspace=True), [])
            ],
        )
        for line, content in enumerate(start, 1)
        for separator in SEPARATORS
    ]
    candidates = [candidate for candidate in candidates if any(candidate[2])]
    if not candidates:
        raise Invalid(f"{name} is empty.")
    return max(candidates, key=lambda found: (len(columns.find(found[2])), -found[1], len(found[2])))


def _row(line: int, cells: list[str], header: list[str], positions: dict[str, int]) -> Row:
    fields = {name: cells[index] for name, index in positions.items() if index < len(cells) and cells[index]}
    if any(cells[len(header) :]):
        fault = f"it has {len(cells)} cells under {len(header)} headings; quote text that holds the separator"
        return Row(line, fields, {}, fault)
    others: dict[str, str] = {}
    for index, (heading, cell) in enumerate(zip_longest(header, cells)):
        if cell and index not in positions.values():
            others[heading if heading and heading not in others else f"column {index + 1}"] = cell
    return Row(line, fields, others)
