"""The rating that a user would give a place."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ...common.arrays import Vector
from ...common.callers import Caller
from ..cognition.neighbors import nearest_users
from ..fits import fitted, save_fit
from ..mirror.live import mirrored
from ..mirror.places import PlaceColumns
from ..mirror.slots import Slots
from ..ratings import HIGHEST, LOWEST
from ..tables import PlaceRow, RatingRow
from .facts import USUAL_RATING

SHRINKAGE = {"mean": USUAL_RATING, "place": 8.0, "user": 4.0}
"""The mean rating, and how many ratings of a place or of a user weigh as much as that mean."""
CATALOGUE_TRUST = 0.7
NEIGHBORS = 50
FEWEST_GROUPS = 30


def _place_means(
    db: Session, places: PlaceColumns, slots: Slots, without: Vector | None = None
) -> tuple[Vector, Vector]:
    """Each place's shrunk mean, perhaps `without` one of its ratings, and its source's shrinkage of users."""
    sources, at = np.unique(places.source[slots], return_inverse=True)
    fits = [fitted(db, f"shrinkage/{places.labels['source'].texts[code]}", SHRINKAGE) for code in sources]
    mean, weight, users = (np.array([fit[name] for fit in fits])[at] for name in ("mean", "place", "user"))
    prior = mean + CATALOGUE_TRUST * np.nan_to_num(places.rating[slots] - mean)
    total, raters = places.total[slots], places.raters[slots]
    if without is not None:
        total, raters = total - without, raters - 1
    return (total + weight * prior) / (raters + weight), users


def predict(db: Session, caller: Caller, user_id: str, place_ids: Sequence[str]) -> dict[str, float]:
    """The place's mean plus the user's habit of rating high or low, each shrunk as far as it is unsure."""
    with mirrored(db) as mirror:
        places, theirs = mirror.places, mirror.ratings.of("user", mirror.users.slots([user_id]))
        slots = np.array([places.find(caller, place_id) for place_id in place_ids])
        surprises = theirs["rating"] - _place_means(db, places, theirs["place"], theirs["rating"])[0]
        means, shrinkage = _place_means(db, places, slots)
    ratings = means + surprises.sum() / (len(surprises) + shrinkage)
    return dict(zip(place_ids, ratings.clip(LOWEST, HIGHEST).tolist(), strict=True))


def predict_as_published(
    db: Session, caller: Caller, user_id: str, place_ids: Sequence[str]
) -> dict[str, float]:
    """User-based filtering with cognitive similarity: the user's mean, moved as their neighbours were."""
    with mirrored(db) as mirror:
        for place_id in place_ids:
            mirror.places.find(caller, place_id)
        neighbors = nearest_users(mirror, caller, user_id, NEIGHBORS, "paper")
    averages = select(RatingRow.user_id, func.avg(RatingRow.rating)).where(
        RatingRow.user_id.in_([user_id, *neighbors])
    )
    means = dict(db.execute(averages.group_by(RatingRow.user_id)).all())
    moved, weight = dict.fromkeys(place_ids, 0.0), dict.fromkeys(place_ids, 1e-9)
    for rated in db.scalars(
        select(RatingRow).where(RatingRow.user_id.in_(neighbors), RatingRow.place_id.in_(place_ids))
    ):
        moved[rated.place_id] += neighbors[rated.user_id] * (rated.rating - means[rated.user_id])
        weight[rated.place_id] += neighbors[rated.user_id]
    base = means.get(user_id, USUAL_RATING)
    return {
        place_id: float(np.clip(base + moved[place_id] / weight[place_id], LOWEST, HIGHEST))
        for place_id in place_ids
    }


def _shrinkage(db: Session, source: str, group: Any, shipped: float) -> float:
    """The variance within groups over that between them, by the method of moments."""
    moments = select(func.count(), func.avg(RatingRow.rating), func.var_samp(RatingRow.rating)).group_by(
        group
    )
    rows = db.execute(moments.join(PlaceRow).where(PlaceRow.source == source).having(func.count() > 1)).all()
    if len(rows) < FEWEST_GROUPS:
        return shipped
    sizes, means, variances = np.array(rows, float).T
    within = np.average(variances, weights=sizes - 1)
    spread = sizes @ (means - np.average(means, weights=sizes)) ** 2 - (len(rows) - 1) * within
    between = spread / (sizes.sum() - sizes @ sizes / sizes.sum())
    return float(np.clip(within / max(between, 1e-6), 1, 1000))


def fit_shrinkage(db: Session, only: Sequence[str] = ()) -> None:
    """One fit for each source's places, or for `only` some: how much a rating says differs widely."""
    sums = select(PlaceRow.source, func.count(), func.sum(RatingRow.rating)).join(RatingRow)
    if only:
        sums = sums.where(PlaceRow.source.in_(only))
    for source, count, total in db.execute(sums.group_by(PlaceRow.source)).all():
        fit = {
            "mean": (total + 10 * USUAL_RATING) / (count + 10),
            "place": _shrinkage(db, source, RatingRow.place_id, SHRINKAGE["place"]),
            "user": _shrinkage(db, source, RatingRow.user_id, SHRINKAGE["user"]),
        }
        save_fit(db, f"shrinkage/{source}", fit)
