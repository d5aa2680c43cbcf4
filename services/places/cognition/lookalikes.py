"""Finding, in Postgres, the places that are most like one place."""

from typing import Any, Literal

import numpy as np
from pydantic import Field
from sqlalchemy import ColumnElement, Float, case, cast, exists, func, null, or_, select
from sqlalchemy.orm import Session

from ...common.arrays import Matrix, Vector
from ...common.callers import Caller
from ...common.paging import Page, RankedPaging
from ...common.problems import Problem
from ...common.schemas import Method, Name
from ..catalogue import Filters, Place, find_place
from ..tables import PairRow, PlaceRow, UserRow
from ..twins import none_of
from .similarity import EQUAL, FEATURES, PAPER_FEATURES, by_feature, in_order, paper_alpha, shares

WIDTHS = {"rating": 2.0, "ranking": 0.8, "review_count": 4.0, "factors": 0.7}
"""The distance at which a feature's similarity has fallen to 1/e."""
HALF_SURE_VOTES = 3
"""With this many people behind a pair, it rises half of the way to a perfect score."""


class Likeness(Filters, RankedPaging):
    user: Name | None = Field(None, description="Weigh the features by this user's alpha")
    scope: Literal["abroad", "anywhere"] = "abroad"
    method: Method = "default"
    limit: int = Field(4, ge=1, le=200)


class Lookalike(Place):
    score: float
    features: dict[str, float] = Field(description="From 0 to 1, for each feature that both places have")
    shares: dict[str, float] = Field(
        description="The parts that sum to `score`; `pairs` is other people's votes"
    )


class Lookalikes(Page[Lookalike]):
    pass


def _soft_cosine(distance: Any, feature: str) -> ColumnElement[float]:
    """The cosine of two numbers that are each spread over soft bins is a bell curve of their distance."""
    return func.exp(-func.power(distance / WIDTHS[feature], 2), type_=Float)


def _numbers(place: Any) -> dict[str, Any]:
    def log(count: Any) -> Any:
        return func.ln(cast(count, Float) + 1, type_=Float)

    # A rank runs from near 0 for the first to 1 for the last, out of a thousand where nothing is said.
    out_of = func.greatest(func.coalesce(place.ranking_out_of, 1000), place.ranking, 1)
    return {
        "rating": cast(place.rating, Float),
        "ranking": log(place.ranking) / log(out_of),
        "review_count": log(place.review_count),
    }


def feature_columns(place: PlaceRow) -> list[ColumnElement[Any]]:
    """Each feature's similarity between `place` and a row of the catalogue; NULL where either lacks it."""
    theirs = _numbers(PlaceRow)
    columns = {name: _soft_cosine(theirs[name] - value, name) for name, value in _numbers(place).items()}
    cosine = func.least(func.greatest(-PlaceRow.meaning.max_inner_product(place.meaning), 0), 1, type_=Float)
    columns["meaning"] = case((PlaceRow.meaning_model == place.meaning_model, cosine), else_=null())
    columns["factors"] = _soft_cosine(PlaceRow.factors.l2_distance(place.factors), "factors")
    return [columns[name].label(name) for name in FEATURES]


def compare(db: Session, place: PlaceRow, *which: ColumnElement[bool]) -> tuple[list[str], Matrix]:
    rows = db.execute(select(PlaceRow.id, *feature_columns(place)).where(*which).order_by(PlaceRow.id)).all()
    return [row[0] for row in rows], np.array([row[1:] for row in rows], float).reshape(-1, len(FEATURES))


def _alpha(db: Session, user_id: str | None, method: Method) -> Vector:
    user = db.get(UserRow, user_id) if user_id else None
    if method == "paper":
        return paper_alpha(in_order(user.pattern) if user and user.pattern else None)
    return in_order(user.alpha) if user and user.alpha else EQUAL


def _in_view(db: Session, caller: Caller, place: PlaceRow, wanted: Likeness) -> list[ColumnElement[bool]]:
    conditions = [*wanted.conditions(caller), wanted.shown_once(caller), none_of([place.id])]
    if not wanted.type:
        conditions.append(PlaceRow.type == place.type)
    if wanted.method == "paper":
        shared = [
            getattr(PlaceRow, name).is_not(None)
            for name in PAPER_FEATURES
            if getattr(place, name) is not None
        ]
        if not shared:
            raise Problem(
                409, f'method=paper needs a rating, a ranking or a review count, and "{place.id}" has none.'
            )
        conditions.append(or_(*shared))
    if wanted.scope == "abroad" and place.country and not wanted.country:
        abroad = PlaceRow.country != place.country
        if db.scalar(select(exists().where(*conditions, abroad))):
            conditions.append(abroad)
    return conditions


def find_lookalikes(db: Session, caller: Caller, place_id: str, wanted: Likeness) -> Lookalikes:
    """An exact scan, so no filter can shorten a list that could be full."""
    place = find_place(db, caller, place_id)
    alpha = _alpha(db, caller.user_id(wanted.user) if wanted.user else None, wanted.method)
    # OFFSET 0 keeps Postgres from computing each feature again wherever the score mentions it.
    compared = select(PlaceRow.id, *feature_columns(place))
    found = compared.where(*_in_view(db, caller, place, wanted)).offset(0).subquery()
    weighed = [(float(weight), found.c[name]) for weight, name in zip(alpha, FEATURES, strict=True) if weight]
    total = sum(weight * func.coalesce(column, 0) for weight, column in weighed)
    mean = total / func.greatest(
        sum(case((column.is_(None), 0), else_=weight) for weight, column in weighed), 1e-12, type_=Float
    )
    other = case((PairRow.place_id == place.id, PairRow.similar_place_id), else_=PairRow.place_id).label("id")
    paired = or_(PairRow.place_id == place.id, PairRow.similar_place_id == place.id)
    votes = (
        select(other, func.count(PairRow.user_id.distinct()).label("people"))
        .where(paired)
        .group_by(other)
        .subquery()
    )
    people = cast(func.coalesce(votes.c.people, 0), Float) * int(wanted.method == "default")
    score = (mean + (1 - mean) * people / (people + HALF_SURE_VOTES)).label("score")
    ranking = (
        select(found, score).outerjoin(votes, votes.c.id == found.c.id).order_by(score.desc(), found.c.id)
    )
    rows, cursor = wanted.unseen(db.execute(ranking.limit(wanted.reach())), lambda row: row.id)
    places = {
        row.id: row for row in db.scalars(select(PlaceRow).where(PlaceRow.id.in_(row.id for row in rows)))
    }
    items = [_lookalike(places[row.id], row, alpha) for row in rows if row.id in places]
    return Lookalikes(items=items, next=cursor)


def _lookalike(place: PlaceRow, row: Any, alpha: Vector) -> Lookalike:
    features = np.where(alpha > 0, np.array(row[1:-1], float), np.nan)
    known = {name: value for name, value in by_feature(features).items() if value is not None}
    parts = shares(features, alpha)
    named = {name: value for name, value in by_feature(parts).items() if name in known}
    if (voted := round(row.score - parts.sum(), 6)) > 0:
        named["pairs"] = voted
    return Lookalike(
        **dict(Place.model_validate(place)), score=round(row.score, 6), features=known, shares=named
    )
