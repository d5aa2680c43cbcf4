"""Places as files that import again unchanged."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import TypeAdapter

from ..common.tables import Row, Table, as_spreadsheet_text, heading_key, storable, tidy
from .catalogue import PlaceFields
from .place_headings import HEADINGS

ATTRIBUTE_COLUMNS = 200
_ATTRIBUTES = TypeAdapter(dict[str, Any])


def _record(place: PlaceFields) -> dict[str, Any]:
    return place.model_dump() | {"id": place.id.removeprefix(f"{place.source}:")}


def as_json_lines(places: Iterable[PlaceFields]) -> bytes:
    file = io.BytesIO()
    file.writelines(f"{json.dumps(_record(place), ensure_ascii=False)}\n".encode() for place in places)
    return file.getvalue()


def as_csv(places: Iterable[PlaceFields], columns: Sequence[str]) -> bytes:
    """Plain text attributes named in `columns` get their own; the rest go in `attributes`, as JSON."""
    content = io.BytesIO()
    # Without the mark, Excel assumes a legacy code page.
    file = io.TextIOWrapper(content, "utf-8-sig", newline="")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(as_spreadsheet_text, [*PlaceFields.model_fields, *columns]))
    for place in places:
        rest = dict(place.attributes)
        spread = [rest.pop(name) if _is_plain(rest.get(name)) else None for name in columns]
        record = _record(place) | {"attributes": json.dumps(rest, ensure_ascii=False)}
        if not _is_plain(record["attributes"]):
            record["attributes"] = json.dumps(rest)
        cells = (*record.values(), *spread)
        writer.writerow(as_spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)
    file.flush()
    return content.getvalue()


def _is_plain(value: Any) -> bool:
    return isinstance(value, str) and value != "" and tidy(value) == value


def attribute_columns(attributes: Iterable[dict[str, Any]]) -> list[str]:
    taken = {heading_key(name) for name in PlaceFields.model_fields}
    uses = Counter(name for given in attributes for name, value in given.items() if _is_plain(value))
    free = [name for name, _ in uses.most_common() if _is_plain(name) and heading_key(name) not in taken]
    return sorted(name for name in free[:ATTRIBUTE_COLUMNS] if "\n" not in name)


def exported_attributes(table: Table, row: Row) -> dict[str, Any] | None:
    """The attributes of a row from one of our own exports; None for any other row."""
    if "attributes" not in row.others or any(table.headings.get(field) != field for field in HEADINGS):
        return None
    others = {name: value for name, value in row.others.items() if name != "source"}
    packed = others.pop("attributes")
    try:
        rest = (
            _ATTRIBUTES.validate_json(packed)
            if isinstance(packed, str)
            else _ATTRIBUTES.validate_python(packed)
        )
    except ValueError:
        return None
    return {**storable(rest), **others}
