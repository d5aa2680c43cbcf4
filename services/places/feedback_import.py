"""Importing ratings and pairs."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, ClassVar

from sqlalchemy import ColumnElement, Text, cast, exists, func, select
from sqlalchemy.dialects.postgresql import ARRAY

from ..common.job_runner import Run
from ..common.reviews import REVIEW_BATCH
from ..common.tables import Columns, read_table
from .cognition.pairs import record_pair, relearn, remove_pairs
from .feedback_rows import PLACE_HEADINGS, USER_HEADINGS, FeedbackOptions, read_rows, source_places
from .import_steps import Findings, carry_out, uploaded
from .place_cells import count, read_cell
from .ratings import HIGHEST, LOWEST, from_files, remove_ratings, save_ratings
from .recommending.predictions import fit_shrinkage
from .review_ratings import rate_by_reviews
from .reviews import review_keys
from .tables import PairRow, PlaceRow, RatingRow
from .users import hold_users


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


def _not_among(keys: Iterable[tuple[str, ...]], *columns: Any) -> ColumnElement[bool]:
    arrays = (cast(list(values), ARRAY(Text)) for values in zip(*keys, strict=True))
    kept = func.unnest(*arrays).table_valued(*(column.key for column in columns)).render_derived()
    return ~exists().where(*(kept.c[column.key] == column for column in columns))


def import_ratings(run: Run) -> dict[str, Any]:
    db, (file, options) = run.db, uploaded(run, RatingOptions)
    lines, findings = read_lines(file, options, source_places(db, options), rating_line)

    def store(batch: Sequence[RatingLine]) -> Counter[str]:
        ratings = {(line.user, line.place): line.rating for line in batch}
        return save_ratings(db, ratings, options.source, file=True)

    def remove_others() -> int:
        others = _not_among(map(RatingLine.key, lines), RatingRow.user_id, RatingRow.place_id)
        doomed = from_files(options.source), others
        pairs = db.execute(select(RatingRow.user_id, RatingRow.place_id).where(*doomed)).tuples().all()
        remove_ratings(db, *doomed)
        for some in batched(pairs, REVIEW_BATCH):  # A review may have rated the same place.
            theirs = review_keys(options.source, [user for user, _ in some])
            rate_by_reviews(db, options.source, set(some), theirs)
        return len(pairs)

    result = carry_out(run, options, findings, lines, store=store, remove_others=remove_others, batch=5000)
    if not options.dry_run and any(result[count] for count in ("added", "updated", "removed")):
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
