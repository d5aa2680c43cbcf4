"""Users who pair places alike, found by the cosine of their vectors with no user-by-user table."""

from collections.abc import Mapping

import numpy as np

from ...common.arrays import Vector
from ...common.callers import Caller
from ...common.problems import Problem
from ...common.schemas import Method
from ..mirror.mirror import Mirror
from ..mirror.slots import EVERY, Which, pick
from ..mirror.votes import Votes


def nearest_users(
    mirror: Mirror, caller: Caller, user_id: str, count: int, method: Method = "default"
) -> dict[str, float]:
    """Similarity by user id, the most alike first. Someone with no pairs has no neighbours."""
    users, paper = mirror.users, method == "paper"
    vectors, known = (
        (users.paper_pattern, users.has_paper_pattern) if paper else (users.leaning, users.has_leaning)
    )
    if (slot := users.slot_of.get(user_id)) is None or not known[slot]:
        if paper:
            raise Problem(
                409,
                "method=paper needs a user who has paired places that have ratings, ranks or review counts.",
            )
        return {}

    def cosines(which: Which) -> Vector:
        found: Vector = pick(vectors, which) @ vectors[slot]
        return found.astype(np.float32)  # Rounding makes equal users tie exactly.

    others = known & users.of_site(caller, EVERY)
    others[slot] = False
    nearest = users.in_order(users.best(others, cosines, count))
    alike = zip(nearest.tolist(), cosines(nearest).tolist(), strict=True)
    return {users.ids[other]: cosine for other, cosine in sorted(alike, key=lambda one: -one[1])}


def places_paired_by(mirror: Mirror, weights: Mapping[str, float], latest: int = 0) -> Votes:
    """For each place in these users' pairs, the sum of the weights of those who paired it."""
    pairs, each = mirror.pairs.grouped("user", mirror.users.slots(weights), latest)
    return Votes.cast(pairs["place"], pairs["user"], np.repeat(list(weights.values()), each))
