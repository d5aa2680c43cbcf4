"""Reading what a traveller has rated and paired, and what others did with the same places."""

from collections.abc import Sequence

from sqlalchemy import Float, Text, cast, func, select, true, union_all
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session, aliased

from ..tables import PairRow, RatingRow

DISLIKED_UP_TO = 2
RATERS_PER_PLACE = 500
TRIPS = 500


def known_places(db: Session, user_id: str) -> dict[str, bool]:
    """Whether they like each place that they have rated or paired, the latest first."""
    rated = select(RatingRow.place_id, RatingRow.rating > DISLIKED_UP_TO).where(RatingRow.user_id == user_id)
    known = dict(db.execute(rated.order_by(RatingRow.number.desc())).all())
    ends = select(PairRow.place_id, PairRow.similar_place_id).where(PairRow.user_id == user_id)
    for pair in db.execute(ends.order_by(PairRow.id.desc())):
        known |= {place_id: known.get(place_id, True) for place_id in pair}
    return known


def fellow_trips(db: Session, user_id: str | None, place_ids: Sequence[str]) -> list[list[str]]:
    """The places of those whose ratings overlap most with these, among each place's latest raters."""
    mine = func.unnest(cast(list(place_ids), ARRAY(Text))).table_valued("id").render_derived()
    rater = aliased(RatingRow)
    latest = select(rater.user_id).where(rater.place_id == mine.c.id).order_by(rater.number.desc())
    raters = latest.limit(RATERS_PER_PLACE).lateral()
    fellows = (
        select(raters.c.user_id)
        .select_from(mine.join(raters, true()))
        .where(raters.c.user_id != (user_id or ""))
    )
    overlap = cast(func.count().filter(RatingRow.place_id.in_(place_ids)), Float)
    trips = (
        select(func.array_agg(RatingRow.place_id))
        .where(RatingRow.user_id.in_(fellows))
        .group_by(RatingRow.user_id)
    )
    trips = trips.having(func.count() > overlap).order_by(
        (overlap * overlap / func.count()).desc(), RatingRow.user_id
    )
    return [list(trip) for trip in db.scalars(trips.limit(TRIPS))]


def paired_with(db: Session, place_ids: Sequence[str]) -> dict[str, float]:
    """How many people paired each other place with one of these."""
    ends = (PairRow.place_id, PairRow.similar_place_id)
    links = union_all(
        *(
            select(PairRow.user_id, far.label("place")).where(near.in_(place_ids))
            for near, far in (ends, ends[::-1])
        )
    ).subquery()
    counts = select(links.c.place, func.count(links.c.user_id.distinct())).group_by(links.c.place)
    return dict(db.execute(counts).all())
