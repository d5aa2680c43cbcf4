"""Users' ratings, and each place's tally of them."""

from collections import Counter
from collections.abc import Iterable, Mapping

from sqlalchemy import ColumnElement, Double, Text, cast, delete, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.orm import Session

from .tables import RatingRow, TallyRow
from .users import hold_users

LOWEST, HIGHEST = 1, 5


def save_ratings(
    db: Session, ratings: Mapping[tuple[str, str], float], source: str | None = None
) -> Counter[str]:
    """Store ratings, given by user id and place id."""
    user_ids, place_ids = map(list, zip(*ratings, strict=True))
    hold_users(db, user_ids)
    columns = (
        cast(user_ids, ARRAY(Text)),
        cast(place_ids, ARRAY(Text)),
        cast(list(ratings.values()), ARRAY(Double)),
    )
    given = func.unnest(*columns).table_valued("user_id", "place_id", "rating").render_derived()
    same = (RatingRow.user_id == given.c.user_id, RatingRow.place_id == given.c.place_id)
    known = db.execute(select(func.count()).select_from(given).where(*same)).scalar_one()
    upsert = insert(RatingRow).from_select([*given.c.keys(), "source"], select(given, literal(source, Text)))
    upsert = upsert.on_conflict_do_update(
        index_elements=["user_id", "place_id"],
        set_={"rating": upsert.excluded.rating, "source": source, "number": upsert.excluded.number},
        where=RatingRow.rating != upsert.excluded.rating,
    )
    written = db.scalars(upsert.returning(RatingRow.place_id)).all()
    _retally(db, written)
    added = len(ratings) - known
    return Counter(added=added, updated=len(written) - added, unchanged=len(ratings) - len(written))


def remove_ratings(db: Session, *which: ColumnElement[bool]) -> int:
    hold_users(db, db.scalars(select(RatingRow.user_id).where(*which).distinct()))
    place_ids = db.scalars(delete(RatingRow).where(*which).returning(RatingRow.place_id)).all()
    _retally(db, place_ids)
    return len(place_ids)


def _retally(db: Session, place_ids: Iterable[str]) -> None:
    if not (ids := sorted(set(place_ids))):
        return
    # Lock first, in a statement of its own, so that the count below sees every rating committed meanwhile.
    db.execute(
        insert(TallyRow).on_conflict_do_nothing(), [{"place_id": one, "raters": 0, "total": 0} for one in ids]
    )
    ours = TallyRow.place_id.in_(ids)
    db.execute(select(TallyRow.place_id).where(ours).order_by(TallyRow.place_id).with_for_update())
    theirs = RatingRow.place_id == TallyRow.place_id
    raters = select(func.count()).where(theirs).scalar_subquery()
    total = select(func.coalesce(func.sum(RatingRow.rating), 0)).where(theirs).scalar_subquery()
    db.execute(update(TallyRow).where(ours).values(raters=raters, total=total))
