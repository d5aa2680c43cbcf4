"""From the rows of an operator's file to places."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from ..common.countries import country_code
from ..common.ids import fold, sourced_id
from ..common.problems import Invalid
from ..common.schemas import Name
from ..common.tables import Columns, Row, Table, read_table
from .catalogue import PlaceFields
from .export_files import exported_attributes
from .import_steps import FileOptions, Findings
from .misplaced import column_advice, refuse_misplaced_columns
from .place_cells import Values, is_unknown, one_line, read_cell
from .place_clues import Clues
from .place_headings import HEADINGS
from .place_types import is_our_word, place_type


class ImportOptions(FileOptions):
    headings: ClassVar = HEADINGS

    type: Annotated[Name, AfterValidator(lambda text: text and place_type(text))] = Field(
        "", description="For rows with none"
    )
    city: Name = Field("", description="For rows with none")
    country: Annotated[Name, AfterValidator(lambda text: text and country_code(text))] = Field(
        "", description="For rows with none"
    )


@dataclass
class Reading(Findings):
    places: dict[str, PlaceFields] = field(default_factory=dict)


def read_places(files: Iterable[tuple[str, bytes]], options: ImportOptions) -> Reading:
    reading = Reading()
    first_lines: dict[str, int] = {}
    namesakes: Counter[str] = Counter()
    for name, content in files:
        table = _table(name, content, options)
        refuse_misplaced_columns(name, table)
        _require_types(name, table, options)
        reading.columns |= table.headings
        reading.notes += table.notes
        for row in table.rows:
            try:
                values = _values(table, row, options)
                own_id = values.pop("id", None) or made_id(values, namesakes)
                place = PlaceFields(id=sourced_id(options.source, own_id), source=options.source, **values)
                if place.id in first_lines:
                    raise ValueError(f'id "{own_id[:80]}" is also on line {first_lines[place.id]}')
            except ValueError as error:
                reading.rejected.append({"line": row.line, "reason": str(error)})
            else:
                reading.places[place.id], first_lines[place.id] = place, row.line
    return reading


def made_id(values: Values, namesakes: Counter[str]) -> str:
    """A row with no id is known by its name, type and whereabouts, and by its turn among its namesakes."""
    identity = "|".join(fold(values.get(name) or "") for name in ("name", "type", "city", "country"))
    namesakes[identity] += 1
    digest = hashlib.sha256(f"{identity}|{namesakes[identity]}".encode()).hexdigest()[:12]
    return f"{fold(values['name']).replace(' ', '-')[:60]}-{digest}"


def _table(name: str, content: bytes, options: ImportOptions) -> Table:
    table = read_table(name, content, Columns(HEADINGS, ["name"], options.columns))
    if table.headings.get("name", "").lower() == "nom" and "rating" not in table.headings:
        # "Note" is a rating only in a French file.
        french = HEADINGS | {"rating": ["note"]}
        return read_table(name, content, Columns(french, ["name"], options.columns))
    return table


def _require_types(name: str, table: Table, options: ImportOptions) -> None:
    if options.type or "type" in table.headings or not table.rows:
        return
    if not any(Clues(row.others).page() for row in table.rows):
        raise Invalid(
            f'{name} has no column "type". Say which to use with --column type=HEADING, '
            "or give all its places one type, as with --type hotel."
        )


def _values(table: Table, row: Row, options: ImportOptions) -> Values:
    if row.fault:
        raise ValueError(row.fault)
    if (attributes := exported_attributes(table, row)) is not None:
        values = _as_exported(table, row) | {"attributes": attributes}
    else:
        values = _interpreted(table, row, options)
    values = {
        name: value for name in ("type", "city", "country") if (value := getattr(options, name))
    } | values
    for name in ("name", "type"):
        if name not in values:
            raise ValueError(f"it has no {name}")
    return values


def _as_exported(table: Table, row: Row) -> Values:
    """In our own export a text means what it says, and an empty cell means that nothing is known."""
    texts = {name: text for name, text in row.fields.items() if name in ("id", "city", "description")}
    if "city" in texts:
        texts["city"] = one_line(texts["city"])
    return _read(table, row, {name: text for name, text in row.fields.items() if name not in texts}) | texts


def _interpreted(table: Table, row: Row, options: ImportOptions) -> Values:
    cells = {name: text for name, text in row.fields.items() if name == "id" or not is_unknown(name, text)}
    own_id, kind = cells.pop("id", ""), cells.get("type", "")
    if re.fullmatch(r"\d[.,]\d+E\+\d\d", own_id):
        raise ValueError(f'id "{own_id}" has been rounded by a spreadsheet; format the column as text')
    clues = Clues(row.others)
    page_type, page_id = clues.page() or ("", "")
    if kind and (other_type := page_type or options.type):
        cells["type"] = _type_or(kind, other_type, fixed=bool(page_type))
    elif page_type:
        cells["type"] = page_type
    if "rating" in cells and clues.best_rating() != 5:
        with suppress(ValueError):
            cells["rating"] = f"{float(cells['rating'].replace(',', '.')) * 5 / clues.best_rating():.2f}"
    values = _read(table, row, cells)
    values |= {name: value for name, value in clues.missing(values).items() if name not in options.columns}
    if values.get("type") == "attraction" and clues.is_shop():
        values["type"] = "shop"
    if values.get("latitude") == values.get("longitude") == 0:  # What geocoders give when they fail.
        del values["latitude"], values["longitude"]
    subtype = {"subtype": kind} if kind and not is_our_word(kind) else {}
    return values | {"id": own_id or page_id, "attributes": subtype | row.others}


def _type_or(kind: str, other_type: str, fixed: bool) -> str:
    """The type for a row that has a second source of one. A TripAdvisor page leaves only shops open."""
    with suppress(ValueError):
        own = place_type(kind)
        if not fixed or is_our_word(kind) or (own, other_type) == ("shop", "attraction"):
            return own
    return other_type


def _read(table: Table, row: Row, cells: dict[str, str]) -> Values:
    values: Values = {}
    for name in HEADINGS:  # In this order, so that a ranking_out_of column overrules "3 of 20".
        if name in cells:
            try:
                values |= read_cell(name, cells[name])
            except ValueError as error:
                advice = column_advice(table, row, name)
                raise ValueError(f"{name} {error}. {advice}" if advice else f"{name} {error}") from None
    return values
