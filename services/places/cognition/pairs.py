"""Recording and undoing pairs. Each change relearns its user's pattern and alpha in the same transaction."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np
from pydantic import Field
from sqlalchemy import ColumnElement, Select, delete, func, or_, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ...common.schemas import Output
from ..tables import PairRow, PlaceRow, UserRow
from ..users import hold_users
from .comparing import compare, sample_peers
from .similarity import EQUAL, PAPER_FEATURES, by_feature, in_order, leaning, learn_alpha, pattern

PAIRS_LEARNT_FROM = 200


class Pair(Output):
    id: int
    place: str = Field(validation_alias="place_id")
    similar_place: str = Field(validation_alias="similar_place_id")
    features: dict[str, float | None]
    changes: int
    shown: list[str]
    created_at: datetime


class Cognition(Output):
    user: str
    alpha: dict[str, float] = Field(description="How much each feature counts for this user; the mean is 1")
    pattern: dict[str, float] = Field(description="Each feature's similarity, summed over the user's pairs")
    pairs: int


def cognition_of(db: Session, user_id: str) -> Cognition:
    learnt = db.execute(select(UserRow.alpha, UserRow.pattern).where(UserRow.id == user_id)).first()
    alpha, sums = learnt if learnt and learnt.alpha else (by_feature(EQUAL), by_feature(0 * EQUAL))
    count = db.execute(select(func.count()).where(PairRow.user_id == user_id)).scalar_one()
    return Cognition(user=user_id, alpha=alpha, pattern=sums, pairs=count)


def record_pair(
    db: Session,
    user_id: str,
    place: PlaceRow,
    similar: PlaceRow,
    shown: Sequence[str] = (),
    changes: int = 0,
    source: str | None = None,
) -> PairRow:
    """Store a pair, or its latest telling. Call `relearn` before the transaction ends."""
    hold_users(db, [user_id])
    among: ColumnElement[bool] = PlaceRow.id.in_([similar.id, *shown])
    if similar.id not in shown or len(set(shown)) == 1:
        # They found it themselves, so they passed over its peers too. A fixed sample stands for those.
        among = PlaceRow.id.in_([similar.id, *shown, *sample_peers(db, place, similar)])
    ids, features = compare(db, place, among, PlaceRow.id != place.id)
    chosen = ids.index(similar.id)
    rivals = [list(by_feature(row).values()) for row in np.delete(features, chosen, axis=0)]
    told = {
        "features": by_feature(features[chosen]),
        "rivals": rivals,
        "shown": list(shown),
        "changes": changes,
        "source": source,
    }
    key = {"user_id": user_id, "place_id": place.id, "similar_place_id": similar.id}
    upsert = insert(PairRow).values(**key, **told).on_conflict_do_update(index_elements=list(key), set_=told)
    return db.scalars(upsert.returning(PairRow)).one()


def remove_pairs(db: Session, *which: ColumnElement[bool]) -> int:
    hold_users(db, db.scalars(select(PairRow.user_id).where(*which).distinct()))
    user_ids = db.scalars(delete(PairRow).where(*which).returning(PairRow.user_id)).all()
    relearn(db, user_ids)
    return len(user_ids)


def touching(place_ids: Sequence[str] | Select[str]) -> ColumnElement[bool]:
    return or_(PairRow.place_id.in_(place_ids), PairRow.similar_place_id.in_(place_ids))


def relearn(db: Session, user_ids: Iterable[str]) -> None:
    for user_id in sorted(set(user_ids)):
        theirs = select(PairRow.features).where(PairRow.user_id == user_id).order_by(PairRow.id.desc())
        chosen = np.array([in_order(features) for features in db.scalars(theirs)])
        learnt: dict[str, object] = dict.fromkeys(("alpha", "pattern", "leaning", "paper_pattern"))
        if len(chosen):
            rivals = db.scalars(theirs.with_only_columns(PairRow.rivals).limit(PAIRS_LEARNT_FROM))
            alpha = learn_alpha(
                [np.array([row, *others], float) for row, others in zip(chosen, rivals, strict=False)]
            )
            sums = pattern(chosen)
            three = sums[: len(PAPER_FEATURES)]
            # A zero vector has no cosine, so it is stored as unknown.
            learnt = {
                "alpha": by_feature(alpha),
                "pattern": by_feature(sums),
                "leaning": leaning(alpha),
                "paper_pattern": three if three.any() else None,
            }
        db.execute(update(UserRow).where(UserRow.id == user_id).values(learnt))
