"""Reading what a traveller has rated and paired, and what others did with the same places."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

from sqlalchemy import ColumnElement, Float, Text, cast, func, or_, select, true, union_all
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session, aliased

from ...common.callers import Caller
from ..tables import PairRow, RatingRow

DISLIKED_UP_TO = 2
RATERS_PER_PLACE = 500
TRIPS = 500


def known_places(db: Session, user_id: str) -> dict[str, bool]:
    """Whether they like each place that they have rated or paired; the latest of either kind first."""
    ratings = select(RatingRow.place_id, RatingRow.rating > DISLIKED_UP_TO).where(
        RatingRow.user_id == user_id
    )
    rated = dict(db.execute(ratings.order_by(RatingRow.number.desc())).all())
    ends = select(PairRow.place_id, PairRow.similar_place_id).where(PairRow.user_id == user_id)
    paired = chain.from_iterable(db.execute(ends.order_by(PairRow.id.desc())))
    in_turn = chain.from_iterable(zip_longest(rated, paired))
    return {place_id: rated.get(place_id, True) for place_id in in_turn if place_id}


def _open_to(caller: Caller, row: Any) -> list[ColumnElement[bool]]:
    """A site learns from its own users, and from what the operator imported for the sources that it sees."""
    if not caller.user_source:
        return []
    imported = row.source.is_not(None) if caller.sources is None else row.source.in_(caller.sources)
    return [or_(row.user_id.startswith(f"{caller.user_source}:", autoescape=True), imported)]


def fellow_trips(
    db: Session, caller: Caller, user_id: str | None, place_ids: Sequence[str]
) -> list[list[str]]:
    """The places of those whose ratings overlap most with these, among each place's latest raters."""
    mine = func.unnest(cast(list(place_ids), ARRAY(Text))).table_valued("id").render_derived()
    rater = aliased(RatingRow)
    latest = (
        select(rater.user_id)
        .where(rater.place_id == mine.c.id, *_open_to(caller, rater))
        .order_by(rater.number.desc())
    )
    raters = latest.limit(RATERS_PER_PLACE).lateral()
    fellows = (
        select(raters.c.user_id)
        .select_from(mine.join(raters, true()))
        .where(raters.c.user_id != (user_id or ""))
    )
    overlap = cast(func.count().filter(RatingRow.place_id.in_(place_ids)), Float)
    trips = (
        select(func.array_agg(RatingRow.place_id))
        .where(RatingRow.user_id.in_(fellows), *_open_to(caller, RatingRow))
        .group_by(RatingRow.user_id)
    )
    trips = trips.having(func.count() > overlap).order_by(
        (overlap * overlap / func.count()).desc(), RatingRow.user_id
    )
    return [list(trip) for trip in db.scalars(trips.limit(TRIPS))]


def paired_with(db: Session, caller: Caller, place_ids: Sequence[str]) -> dict[str, float]:
    """How many people paired each other place with one of these."""
    ends = (PairRow.place_id, PairRow.similar_place_id)
    links = union_all(
        *(
            select(PairRow.user_id, far.label("place")).where(near.in_(place_ids), *_open_to(caller, PairRow))
            for near, far in (ends, ends[::-1])
        )
    ).subquery()
    counts = select(links.c.place, func.count(links.c.user_id.distinct())).group_by(links.c.place)
    return dict(db.execute(counts).all())
