"""Holding back one rating of each of some users."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, groupby

from pydantic import Field
from sqlalchemy import ColumnElement, func, select, tuple_
from sqlalchemy.orm import Session

from ...common.ids import SourceName
from ...common.schemas import Input
from ..ratings import remove_ratings
from ..recommending.predictions import fit_shrinkage
from ..tables import PlaceRow, RatingRow
from .rehearsal import notice

FEWEST_RATINGS = 3


class Trial(Input):
    source: list[SourceName] = Field(
        [], max_length=100, description="Only these sources' places. Default: all"
    )
    users: int = Field(1000, ge=10, le=20_000, description="How many users to sample")

    def in_view(self) -> list[ColumnElement[bool]]:
        return [PlaceRow.source.in_(self.source)] if self.source else []


@dataclass(frozen=True)
class HeldOut:
    user: str
    place: str
    rating: float


def hold_out_ratings(db: Session, trial: Trial) -> Sequence[HeldOut]:
    """Remove, from a rehearsal, one rating of users who have three or more. Hashes stand in for dice."""
    ratings = select(RatingRow.user_id, RatingRow.place_id, RatingRow.rating)
    if trial.source:
        ratings = ratings.join(PlaceRow).where(*trial.in_view())
    users = ratings.with_only_columns(RatingRow.user_id).group_by(RatingRow.user_id)
    users = users.having(func.count() >= FEWEST_RATINGS).order_by(func.md5(RatingRow.user_id))
    theirs = ratings.where(RatingRow.user_id.in_(db.scalars(users.limit(trial.users)).all()))
    order = func.md5(RatingRow.user_id), func.md5(RatingRow.user_id + RatingRow.place_id)
    firsts = groupby(db.execute(theirs.order_by(*order)), lambda row: row.user_id)
    held = [HeldOut(*next(rows)) for _, rows in firsts]
    for some in batched(held, 500):
        keys = [(one.user, one.place) for one in some]
        remove_ratings(db, tuple_(RatingRow.user_id, RatingRow.place_id).in_(keys))
    notice(db, (one.user for one in held))
    fit_shrinkage(db, trial.source)
    return held
