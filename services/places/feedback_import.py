"""Importing ratings and pairs."""

import re
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field
from sqlalchemy import ColumnElement, Text, cast, exists, func, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from ..common.ids import source_name, sourced_id
from ..common.job_runner import Run
from ..common.problems import Invalid
from ..common.tables import Columns, Table, read_table
from .cognition.pairs import record_pair, relearn, remove_pairs
from .import_steps import FileOptions, Findings, carry_out, uploaded
from .place_cells import count, is_unknown, read_cell
from .ratings import HIGHEST, LOWEST, remove_ratings, save_ratings
from .recommending.predictions import fit_shrinkage
from .tables import PairRow, PlaceRow, RatingRow
from .users import hold_users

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


class RatingOptions(FeedbackOptions):
    headings: ClassVar = {
        "user": USER_HEADINGS,
        "place": PLACE_HEADINGS,
        "rating": ("stars", "score", "bubbles"),
    }
    required: ClassVar = ("user", "place", "rating")


class PairOptions(FeedbackOptions):
    headings: ClassVar = {
        "user": USER_HEADINGS,
        "place": PLACE_HEADINGS,
        "similar_place": ("similar_place_id", "similar"),
        "changes": (),
    }
    required: ClassVar = ("user", "place", "similar_place")


@dataclass(frozen=True, slots=True)
class RatingLine:
    user: str
    place: str
    rating: float

    def key(self) -> tuple[str, ...]:
        return self.user, self.place


@dataclass(frozen=True, slots=True)
class PairLine:
    user: str
    place: str
    similar_place: str
    changes: int

    def key(self) -> tuple[str, ...]:
        return self.user, self.place, self.similar_place


def rating_line(cells: dict[str, str]) -> RatingLine:
    try:
        rating = read_cell("rating", cells["rating"]).get("rating", 0)
    except ValueError:
        rating = 0
    if rating < LOWEST:
        raise ValueError(f'rating "{cells["rating"][:80]}" is not between {LOWEST} and {HIGHEST}')
    return RatingLine(cells["user"], cells["place"], rating)


def pair_line(cells: dict[str, str]) -> PairLine:
    if cells["place"] == cells["similar_place"]:
        raise ValueError("it pairs a place with itself")
    return PairLine(cells["user"], cells["place"], cells["similar_place"], count(cells.get("changes", "0")))


def read_lines[Line: (RatingLine, PairLine)](
    file: tuple[str, bytes],
    options: FeedbackOptions,
    places: Container[str],
    parse: Callable[[dict[str, str]], Line],
) -> tuple[list[Line], Findings]:
    table = read_table(*file, Columns(options.headings, options.required, options.columns))
    return read_rows(file[0], table, options, places, parse, lambda line: line.key())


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


def _not_among(keys: Iterable[tuple[str, ...]], *columns: Any) -> ColumnElement[bool]:
    arrays = (cast(list(values), ARRAY(Text)) for values in zip(*keys, strict=True))
    kept = func.unnest(*arrays).table_valued(*(column.key for column in columns)).render_derived()
    return ~exists().where(*(kept.c[column.key] == column for column in columns))


def import_ratings(run: Run) -> dict[str, Any]:
    db, (file, options) = run.db, uploaded(run, RatingOptions)
    lines, findings = read_lines(file, options, source_places(db, options), rating_line)

    def store(batch: Sequence[RatingLine]) -> Counter[str]:
        return save_ratings(db, {(line.user, line.place): line.rating for line in batch}, options.source)

    def remove_others() -> int:
        others = _not_among(map(RatingLine.key, lines), RatingRow.user_id, RatingRow.place_id)
        return remove_ratings(db, RatingRow.source == options.source, others)

    result = carry_out(run, options, findings, lines, store=store, remove_others=remove_others, batch=5000)
    if not options.dry_run:
        fit_shrinkage(db, [options.place_source or options.source])
    return result


def import_pairs(run: Run) -> dict[str, Any]:
    db, (file, options) = run.db, uploaded(run, PairOptions)
    lines, findings = read_lines(file, options, source_places(db, options), pair_line)
    key = (PairRow.user_id, PairRow.place_id, PairRow.similar_place_id)

    def store(batch: Sequence[PairLine]) -> Counter[str]:
        hold_users(db, (line.user for line in batch))
        theirs = db.scalars(select(PairRow).where(PairRow.user_id.in_({line.user for line in batch})))
        stored: dict[tuple[str, ...], PairRow] = {
            (pair.user_id, pair.place_id, pair.similar_place_id): pair for pair in theirs
        }
        outcomes: Counter[str] = Counter()
        for line in batch:
            if pair := stored.get(line.key()):
                outcomes["unchanged" if pair.changes == line.changes else "updated"] += 1
                pair.changes = line.changes
            else:
                outcomes["added"] += 1
                ends = (db.get_one(PlaceRow, line.place), db.get_one(PlaceRow, line.similar_place))
                record_pair(db, line.user, *ends, changes=line.changes, source=options.source)
        relearn(db, (line.user for line in batch if line.key() not in stored))
        return outcomes

    def remove_others() -> int:
        return remove_pairs(db, PairRow.source == options.source, _not_among(map(PairLine.key, lines), *key))

    return carry_out(run, options, findings, lines, store=store, remove_others=remove_others, batch=200)


JOBS = {"places.import_ratings": import_ratings, "places.import_pairs": import_pairs}
