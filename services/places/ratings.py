"""Users' ratings. Their own outlast a file that is sent again, and a file's go before a review's."""

from collections import Counter
from collections.abc import Mapping

from sqlalchemy import ColumnElement, Double, Text, and_, case, cast, delete, func, literal, null, or_, select
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.orm import Session

from .tables import RatingRow
from .users import hold_users

LOWEST, HIGHEST = 1, 5


def save_ratings(
    db: Session, ratings: Mapping[tuple[str, str], float], source: str | None = None, file: bool = False
) -> Counter[str]:
    """By user id and place id. With a `source` they are its reviews', unless a ratings `file` has them."""
    user_ids, place_ids = map(list, zip(*ratings, strict=True))
    hold_users(db, user_ids)
    columns = (
        cast(user_ids, ARRAY(Text)),
        cast(place_ids, ARRAY(Text)),
        cast(list(ratings.values()), ARRAY(Double)),
    )
    given = func.unnest(*columns).table_valued("user_id", "place_id", "rating").render_derived()
    known, unchanged = db.execute(
        select(func.count(), func.count().filter(_stands(given.c.rating, file))).where(
            RatingRow.user_id == given.c.user_id, RatingRow.place_id == given.c.place_id
        )
    ).one()
    rows = select(given, literal(source, Text), given.c.rating if file else null())
    upsert = insert(RatingRow).from_select([*given.c.keys(), "source", "in_file"], rows)
    new = upsert.excluded
    stands = _stands(new.rating, file)
    changes = {
        "rating": case((stands, RatingRow.rating), else_=new.rating),
        "number": case((stands, RatingRow.number), else_=new.number),
        "source": case((stands & RatingRow.source.is_(None), null()), else_=new.source),
        "in_file": func.coalesce(new.in_file, RatingRow.in_file),
    }
    differs = or_(*(value.is_distinct_from(getattr(RatingRow, name)) for name, value in changes.items()))
    db.execute(
        upsert.on_conflict_do_update(index_elements=["user_id", "place_id"], set_=changes, where=differs)
    )
    return Counter(added=len(ratings) - known, updated=known - unchanged, unchanged=unchanged)


def _stands(told: ColumnElement[float], file: bool) -> ColumnElement[bool]:
    """Whether the stored rating stays as it is."""
    same = RatingRow.rating == told
    return same | RatingRow.in_file.is_not_distinct_from(told) if file else same


def from_files(source: str) -> ColumnElement[bool]:
    return and_(RatingRow.source == source, RatingRow.in_file.is_not(None))


def from_reviews(source: str) -> ColumnElement[bool]:
    return and_(RatingRow.source.is_not_distinct_from(source), RatingRow.in_file.is_(None))


def remove_ratings(db: Session, *which: ColumnElement[bool]) -> int:
    hold_users(db, db.scalars(select(RatingRow.user_id).where(*which).distinct()))
    return len(db.scalars(delete(RatingRow).where(*which).returning(RatingRow.number)).all())
