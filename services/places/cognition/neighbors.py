"""Users who pair places alike, found by the cosine of their vectors with no user-by-user table."""

from collections.abc import Mapping

from sqlalchemy import case, func, select, union
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.problems import Problem
from ...common.schemas import Method
from ..tables import PairRow, UserRow
from ..users import users_of


def nearest_users(
    db: Session, caller: Caller, user_id: str, count: int, method: Method = "default"
) -> dict[str, float]:
    """Similarity by user id, the most alike first. Someone with no pairs has no neighbours."""
    column = UserRow.paper_pattern if method == "paper" else UserRow.leaning
    vector = db.scalar(select(column).where(UserRow.id == user_id))
    if vector is None:
        if method == "paper":
            raise Problem(
                409,
                "method=paper needs a user who has paired places that have ratings, ranks or review counts.",
            )
        return {}
    distance = column.cosine_distance(vector)
    others = select(UserRow.id, distance).where(column.is_not(None), UserRow.id != user_id, *users_of(caller))
    return {
        other: 1 - apart for other, apart in db.execute(others.order_by(distance, UserRow.id).limit(count))
    }


def places_paired_by(db: Session, weights: Mapping[str, float]) -> dict[str, float]:
    """For each place in these users' pairs, the sum of the weights of those who paired it."""
    if not weights:
        return {}
    ends = (PairRow.place_id, PairRow.similar_place_id)
    used = union(
        *(select(PairRow.user_id, end.label("place")).where(PairRow.user_id.in_(weights)) for end in ends)
    ).subquery()
    totals = select(used.c.place, func.sum(case(dict(weights), value=used.c.user_id))).group_by(used.c.place)
    return {place_id: float(total) for place_id, total in db.execute(totals)}
