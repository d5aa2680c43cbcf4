"""JSON and JSON Lines. A nested value's heading is its path, as in `address.city`."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from ..problems import Invalid
from .columns import Columns, Row, Table, tidy
from .unpacking import MAX_COLUMNS, MAX_LINES, check_size

Path = tuple[str, ...]
Record = tuple[int, Any]
"""A line's number and the value that starts on it, or the error in reading it."""

MAX_DEPTH = 40
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"
_WRAPPERS = ("data", "items", "results", "result", "records", "rows", "@graph")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def holds_records(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*(["\'}/]|\w+\s*:)|\[\s*[\[\]{/])', text))


def leaves(record: dict[str, Any], path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Each value that can be read as one cell, with its path."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from leaves(value, (*path, key))
        elif not isinstance(value, list):
            yield (*path, key), _cell(value)
        elif not any(isinstance(item, dict | list) for item in value):
            yield (*path, key), ", ".join(map(_cell, value))


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return tidy(value or "")
    return json.dumps(value).removesuffix(".0")


def read_records(name: str, text: str, columns: Columns) -> Table:
    records = _records(name, text, columns)
    find = lru_cache(maxsize=256)(columns.find)
    seen: dict[str, None] = {}
    rows = [_row(line, record, find, seen) for line, record in records]
    check_size(name, len(seen), MAX_COLUMNS, "columns")
    header = list(seen)
    positions = columns.require(name, header) if header else {}
    return Table({field: header[position] for field, position in positions.items()}, rows)


def _row(
    line: int, record: Any, find: Callable[[Sequence[str]], dict[str, int]], seen: dict[str, None]
) -> Row:
    """Records differ, so each one gives a field from the best heading under which it has a value."""
    if not isinstance(record, dict):
        return Row(line, {}, {}, str(record) if isinstance(record, ValueError) else "it is not a JSON object")
    cells = list(leaves(record))
    seen.update(dict.fromkeys(".".join(path) for path, _ in cells))
    filled = [(path, text) for path, text in cells if text]
    positions = find(tuple(".".join(path) for path, _ in filled))
    others = _without(record, [filled[index][0] for index in positions.values()])
    return Row(line, {field: filled[index][1] for field, index in positions.items()}, others)


def _without(record: dict[str, Any], paths: list[Path]) -> dict[str, Any]:
    rest = {}
    for key, value in record.items():
        if not (inner := [path[1:] for path in paths if path[0] == key]):
            rest[key] = value
        elif all(inner):
            rest[key] = _without(value, inner) or None
    return {key: value for key, value in rest.items() if value not in (None, "")}


def _records(name: str, text: str, columns: Columns) -> list[Record]:
    check_size(name, text.count("{"), 4 * MAX_LINES, "objects")
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    try:
        document = _parse(text)
    except ValueError as error:
        whole_objects = sum(line.strip()[0] + line.strip()[-1] == "{}" for _, line in lines)
        if len(lines) > 1 and text.lstrip()[0] == "{" and 2 * whole_objects >= len(lines):
            return [(number, _parse_line(line)) for number, line in lines]
        where = f" line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Invalid(f"{name}{where}: {_fault(error)}.") from None
    path, found = _unwrap(name, document, columns)
    if not isinstance(found, list):
        return [(lines[0][0], found)]
    check_size(name, len(found), MAX_LINES, "records")
    numbers = _starting_lines(text, path) if len(lines) > 1 else range(1, len(found) + 1)
    return list(zip(numbers, found, strict=True))


def _parse_line(line: str) -> Any:
    try:
        return _parse(line)
    except ValueError as error:
        return ValueError(_fault(error))


def _fault(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON at column {error.colno} ({error.msg})"
    return str(error)


def _parse(text: str) -> Any:
    try:
        return storable(json.loads(text, object_pairs_hook=_object))
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(members)
    if len(found) < len(members):
        for key, value in members:
            if found[key] != value:
                raise ValueError(f'an object has two values for "{key[:80]}"')
    return found


def storable(value: Any, depth: int = MAX_DEPTH) -> Any:
    """Without what Postgres refuses in JSON: NUL, half a surrogate pair, NaN and infinity."""
    if depth < 0:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, str):
        return _UNSTORABLE.sub("", value)
    if isinstance(value, dict):
        return {_UNSTORABLE.sub("", key): storable(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [storable(item, depth - 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _unwrap(name: str, document: Any, columns: Columns) -> tuple[Path, Any]:
    """The part of a document that holds its records: the one with the most known headings."""

    def merit(part: tuple[Path, Any]) -> tuple[bool, int, bool, bool]:
        path, value = part
        first = [
            item for item in (value[:20] if isinstance(value, list) else [value]) if isinstance(item, dict)
        ]
        found = columns.find([".".join(inner) for item in first for inner, _ in leaves(item)])
        wrapped = bool(path) and path[-1].lower() in _WRAPPERS
        return (
            found.keys() >= set(columns.required) or wrapped,
            len(found),
            wrapped,
            bool(path) == (not found),
        )

    best, *rest = sorted(_parts(document), key=merit, reverse=True)
    if rest and merit(rest[0]) == merit(best) and merit(best)[0]:
        raise Invalid(
            f'{name} has two lists that fit, "{".".join(best[0])}" and "{".".join(rest[0][0])}". '
            "Save each as its own file."
        )
    return best


def _parts(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    listed = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    if not path or listed or (path[-1].lower() in _WRAPPERS and isinstance(value, dict | list)):
        yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _parts(inner, (*path, key))


def _starting_lines(text: str, path: Path) -> Iterator[int]:
    """The line on which each item starts, of the array at `path` in a valid document."""
    start = len(text) - len(text.lstrip())
    for key in path:
        inside = list(_values_inside(text, start))
        members = zip(inside[::2], inside[1::2], strict=True)
        start = next(at for (_, label), (at, _) in members if storable(label) == key)
    line, counted = 1, 0
    for at, _ in _values_inside(text, start):
        line, counted = line + text.count("\n", counted, at), at
        yield line


def _values_inside(text: str, start: int) -> Iterator[tuple[int, Any]]:
    """An array's items, or an object's keys and values in turn, each with its offset."""
    decoder, end = json.JSONDecoder(), start + 1
    while (gap := _BETWEEN_VALUES.match(text, end)) and text[gap.end()] not in "]}":
        value, end = decoder.raw_decode(text, gap.end())
        yield gap.end(), value
