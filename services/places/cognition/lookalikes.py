"""Finding the places that are most like one place."""

from typing import Any, Literal

import numpy as np
from pydantic import Field
from sqlalchemy.orm import Session

from ...common.arrays import Matrix, Vector
from ...common.callers import Caller
from ...common.paging import Page, RankedPaging
from ...common.problems import Problem
from ...common.schemas import Method, Name
from ..catalogue import Filters, Place, fields_of
from ..mirror.live import mirrored
from ..mirror.mirror import Mirror
from ..mirror.slots import Mask, Slots, Which
from ..mirror.votes import Votes
from .comparing import features_between
from .similarity import EQUAL, by_feature, paper_alpha, shares, similarity

SHORTLIST = 1000
"""How many places, beyond those asked for, are scored exactly after a rough scan of all in view."""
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


def _alpha(mirror: Mirror, user_id: str | None, method: Method) -> Vector:
    slot = mirror.users.slot_of.get(user_id or "")
    if slot is None or not mirror.users.alpha[slot].any():
        return paper_alpha(None) if method == "paper" else EQUAL
    if method == "paper":
        return paper_alpha(np.pad(mirror.users.paper_pattern[slot], (0, 2)))
    return np.array(mirror.users.alpha[slot])


def _in_view(mirror: Mirror, caller: Caller, slot: int, wanted: Likeness) -> Mask:
    places, mask = mirror.places, mirror.listed(wanted, caller)
    mirror.twins.leave_out(mask, np.array([slot]))
    if not wanted.type:
        mask &= places.type == places.type[slot]
    if wanted.method == "paper":
        if not (shared := ~np.isnan(places.figures[slot])).any():
            needed = "method=paper needs a rating, a ranking or a review count"
            raise Problem(409, f'{needed}, and "{places.ids[slot]}" has none.')
        mask &= ~np.isnan(places.figures.T[shared]).all(axis=0)
    if wanted.scope == "abroad" and places.country[slot] and not wanted.country:
        abroad = mask & (places.country != places.country[slot]) & (places.country != 0)
        return abroad if abroad.any() else mask
    return mask


def rank_lookalikes(
    mirror: Mirror, caller: Caller, slot: int, wanted: Likeness, alpha: Vector
) -> tuple[Slots, Matrix, Vector]:
    """The best places in turn, with their features and scores."""
    places, in_view, reach = mirror.places, _in_view(mirror, caller, slot, wanted), wanted.reach()

    def roughly(others: Which) -> Vector:
        return similarity(features_between(places, slot, others, rough=True), alpha)

    pairs = mirror.pairs.of("place", [slot] if wanted.method == "default" else [])
    votes = Votes.cast(pairs["other"], pairs["user"])
    shortlist = places.best(in_view, roughly, SHORTLIST + 4 * reach)
    slots = places.in_order(np.concatenate([shortlist, votes.slots[in_view[votes.slots]]]))
    features, people = features_between(places, slot, slots).astype(float), votes.of(slots)
    mean = similarity(features, alpha)
    scores = mean + (1 - mean) * people / (people + HALF_SURE_VOTES)
    best = np.argsort(-scores.round(6), kind="stable")[:reach]
    return slots[best], features[best], scores[best]


def find_lookalikes(db: Session, caller: Caller, place_id: str, wanted: Likeness) -> Lookalikes:
    """Filters come before the scan, so none can shorten a list that could be full."""
    with mirrored(db) as mirror:
        slot = mirror.places.find(caller, place_id)
        alpha = _alpha(mirror, caller.user_id(wanted.user) if wanted.user else None, wanted.method)
        slots, features, scores = rank_lookalikes(mirror, caller, slot, wanted, alpha)
        ids = [mirror.places.ids[found] for found in slots]
    page, cursor = wanted.unseen(range(len(ids)), ids.__getitem__)
    fields = fields_of(db, [ids[at] for at in page])
    features[:, alpha == 0] = np.nan
    parts = shares(features, alpha)
    items = [
        _lookalike(fields[ids[at]], features[at], parts[at], scores[at]) for at in page if ids[at] in fields
    ]
    return Lookalikes(items=items, next=cursor)


def _lookalike(fields: dict[str, Any], features: Vector, parts: Vector, score: float) -> Lookalike:
    known = {name: value for name, value in by_feature(features).items() if value is not None}
    named = {name: value for name, value in by_feature(parts).items() if name in known}
    if (voted := round(score - float(parts.sum()), 6)) > 0:
        named["pairs"] = voted
    return Lookalike(**fields, score=round(score, 6), features=known, shares=named)
