"""Storing and forgetting reviews."""

from collections.abc import Sequence

from sqlalchemy import Boolean, case, delete, func, literal_column, or_, select, tuple_, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ...common.reviews import Forgetting, KeysWanted, ReviewCounts, ReviewFacts, ReviewFields, ReviewKey
from ..tables import OpinionRow, ReviewRow, VectorRow
from ..topics.quotes import forget_quotes
from .scope import PLACE_SOURCE, of_places

KEYS_A_PAGE = 20_000
_UNREAD = dict.fromkeys(("label", "scores", "sentiment_model", "aspect_model", "detected_language"))


def store_reviews(db: Session, reviews: Sequence[ReviewFields]) -> ReviewCounts:
    """Write what differs from the stored reviews. Of two with one id, the later counts."""
    rows = {review.id: review.model_dump() for review in reviews}
    if not rows:
        return ReviewCounts(added=0, updated=0, unchanged=0)
    # In one order, so that two batches that overlap cannot deadlock.
    known = select(ReviewRow.id, ReviewRow.number, ReviewRow.title, ReviewRow.text).where(
        ReviewRow.id.in_(rows)
    )
    reworded = [
        old.number
        for old in db.execute(known.order_by(ReviewRow.id).with_for_update())
        if (old.title, old.text) != (rows[old.id]["title"], rows[old.id]["text"])
    ]
    if reworded:
        db.execute(update(ReviewRow).where(ReviewRow.number.in_(reworded)).values(_UNREAD))
        for table in (VectorRow, OpinionRow):
            db.execute(delete(table).where(table.review.in_(reworded)))
    statement = insert(ReviewRow.__table__)  # type: ignore[arg-type]
    changes = {name: statement.excluded[name] for name in ReviewFields.model_fields}
    differs = tuple_(*(getattr(ReviewRow, name) for name in changes)).is_distinct_from(
        tuple_(*changes.values())
    )
    upsert = statement.on_conflict_do_update(index_elements=["id"], set_=changes, where=differs)
    is_new = db.scalars(
        upsert.returning(literal_column("xmax = 0", Boolean)), [rows[key] for key in sorted(rows)]
    ).all()
    return ReviewCounts(
        added=sum(is_new), updated=len(is_new) - sum(is_new), unchanged=len(rows) - len(is_new)
    )


def review_keys(db: Session, wanted: KeysWanted) -> list[ReviewKey]:
    wording = case((ReviewRow.user.is_(None) & ReviewRow.date.is_(None), func.md5(ReviewRow.text)))
    keys = select(*(getattr(ReviewRow, name) for name in ReviewFacts.model_fields), wording.label("wording"))
    keys = keys.where(ReviewRow.source == wanted.source, ReviewRow.id > wanted.after)
    if wanted.users is not None:
        keys = keys.where(ReviewRow.user.in_(wanted.users))
    return [
        ReviewKey.model_validate(row) for row in db.execute(keys.order_by(ReviewRow.id).limit(KEYS_A_PAGE))
    ]


def forget_reviews(db: Session, what: Forgetting) -> None:
    """A source takes with it both its own reviews and other sources' reviews of its places."""
    matches = [of_places(what.places), ReviewRow.id.in_(what.reviews)]
    if what.source:
        matches += [ReviewRow.source == what.source, PLACE_SOURCE.in_([what.source])]
    if what.user:
        matches.append(ReviewRow.user == what.user)
    db.execute(delete(ReviewRow).where(or_(*matches)), execution_options={"synchronize_session": False})
    forget_quotes(db)
