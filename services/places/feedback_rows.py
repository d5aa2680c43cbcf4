"""Reading rows that name a user and a place: ratings, pairs and reviews."""

import re
from collections import Counter
from collections.abc import Callable, Container, Hashable, Sequence
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from ..common.ids import source_name, sourced_id
from ..common.problems import Invalid
from ..common.tables import Table
from .import_steps import FileOptions, Findings
from .place_cells import is_unknown
from .ratings import HIGHEST, LOWEST
from .tables import PlaceRow

USER_HEADINGS = ("user_id", "reviewer_id", "author_id", "customer_id", "member_id", "uid")
PLACE_HEADINGS = (
    "place_id",
    "item",
    "item_id",
    "location_id",
    "business_id",
    "hotel_id",
    "restaurant_id",
    "poi_id",
)


class FeedbackOptions(FileOptions):
    required: ClassVar[Sequence[str]]

    place_source: Annotated[str, AfterValidator(lambda name: name and source_name(name))] = Field(
        "", description="The source of the places that the rows name. Default: `source`"
    )


def read_rows[Item](
    name: str,
    table: Table,
    options: FeedbackOptions,
    places: Container[str],
    parse: Callable[[dict[str, str]], Item],
    key: Callable[[Item], Hashable],
) -> tuple[list[Item], Findings]:
    """`parse` gets a row's cells, with our ids for its user and places."""
    findings = Findings(columns=table.headings, notes=list(table.notes))
    _refuse_another_scale(
        name, [row.fields.get("rating") or row.fields.get("stars", "") for row in table.rows]
    )
    lines: dict[Hashable, Item] = {}
    for row in table.rows:
        try:
            if row.fault:
                raise ValueError(row.fault)
            line = parse(_with_our_ids(row.fields, options, places))
            lines[key(line)] = line
        except ValueError as error:
            findings.rejected.append({"line": row.line, "reason": str(error)})
    if repeats := len(table.rows) - len(findings.rejected) - len(lines):
        findings.notes.append(f"{repeats:,} rows are told again further down; the last telling counts.")
    return list(lines.values()), findings


def _refuse_another_scale(name: str, ratings: Sequence[str]) -> None:
    """Out of ten, the low ratings would pass for high ones."""
    above = sum(
        times for text, times in Counter(ratings).items() if re.fullmatch(r"([6-9]|\d\d|100)([.,]\d+)?", text)
    )
    if above > max(len(ratings) / 10, 2):
        raise Invalid(f"{name} has {above:,} ratings above {HIGHEST}. Rescale them to {LOWEST}-{HIGHEST}.")


def _with_our_ids(fields: dict[str, str], options: FeedbackOptions, places: Container[str]) -> dict[str, str]:
    cells = {name: text for name, text in fields.items() if not is_unknown(name, text)}
    if missing := [name for name in options.required if name not in cells]:
        raise ValueError(f"it has no {missing[0]}")
    if "user" in cells:
        cells["user"] = sourced_id(options.source, cells["user"].removeprefix(f"{options.source}:"))
    source = options.place_source or options.source
    for name in cells.keys() & {"place", "similar_place"}:
        found = [
            place_id for place_id in (sourced_id(source, cells[name]), cells[name]) if place_id in places
        ]
        if not found:
            raise ValueError(f'source "{source}" has no place "{cells[name][:80]}"')
        cells[name] = found[0]
    return cells


def source_places(db: Session, options: FeedbackOptions) -> set[str]:
    source = options.place_source or options.source
    if ids := set(db.scalars(select(PlaceRow.id).where(PlaceRow.source == source))):
        return ids
    raise Invalid(f'Source "{source}" has no places. Import them first, or name theirs with --place-source.')
