"""The paper's experiment: five folds over each user's pairs, cognitive neighbours against Pearson's.

The paper does not say what its errors are errors of. Here a held-out pair's value is its similarity
under the alpha learnt from all of its user's pairs, and the prediction is its similarity under the
neighbours' mean alpha. A hit is a chosen place that this alpha puts in the top four of its country.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ...common.arrays import Matrix, Vector
from ...common.problems import Problem
from ...common.schemas import Method
from ..cognition.comparing import features_between
from ..cognition.lookalikes import Likeness, find_lookalikes
from ..cognition.neighbors import nearest_users
from ..cognition.pairs import remove_pairs
from ..cognition.similarity import EQUAL, similarity
from ..mirror.mirror import Mirror
from ..mirror.places import PlaceColumns
from ..tables import PairRow, PlaceRow
from .baselines import UserTable, errors
from .holdout import Trial
from .rehearsal import OPERATOR, notice

FOLDS = 5
NEIGHBORHOODS = (5, 10, 20, 30, 50)
TOP = 4


@dataclass(frozen=True)
class Question:
    """A held-out pair: the features of its candidates, and which of them was chosen."""

    features: Matrix
    chosen: int

    def value(self, alpha: Vector) -> float:
        return float(similarity(self.features[self.chosen], alpha))

    def hit(self, alpha: Vector) -> bool:
        scores = similarity(self.features, alpha)
        ahead = (scores[: self.chosen] >= scores[self.chosen]).sum()
        return bool(ahead + (scores[self.chosen :] > scores[self.chosen]).sum() < TOP)


def _question(places: PlaceColumns, pair: PairRow) -> Question:
    place, chosen = places.slot_of[pair.place_id], places.slot_of[pair.similar_place_id]
    same = [column == column[chosen] for column in (places.type, places.country, places.source)]
    found = np.flatnonzero(np.logical_and.reduce([places.present, *same]))
    peers = places.in_order(found[found != place])
    return Question(features_between(places, place, peers), int(np.argmax(peers == chosen)))


def _folds(db: Session, trial: Trial) -> list[list[PairRow]]:
    pairs = select(PairRow).join(PlaceRow, PlaceRow.id == PairRow.place_id).where(*trial.in_view())
    sampled = (
        pairs.with_only_columns(PairRow.user_id).group_by(PairRow.user_id).order_by(func.md5(PairRow.user_id))
    )
    ours = pairs.where(PairRow.user_id.in_(sampled.limit(trial.users).correlate(None)))
    dealt = db.scalars(
        ours.order_by(PairRow.user_id, func.md5(PairRow.place_id + PairRow.similar_place_id))
    ).all()
    db.expunge_all()
    return [list(dealt[fold::FOLDS]) for fold in range(FOLDS)]


def _alphas(mirror: Mirror) -> dict[str, Vector]:
    users = mirror.users
    learnt = np.flatnonzero(users.alpha.any(axis=1))
    return dict(zip((users.ids[slot] for slot in learnt), users.alpha[learnt], strict=True))


def _mean_alpha(alphas: Mapping[str, Vector], neighbors: Mapping[str, float], count: int) -> Vector:
    nearest = {user: alike for user, alike in list(neighbors.items())[:count] if alike > 0}
    if not nearest:
        return EQUAL
    mean: Vector = np.average([alphas[user] for user in nearest], axis=0, weights=list(nearest.values()))
    return mean


def _neighbors(mirror: Mirror, user_id: str, table: UserTable | None) -> dict[str, dict[str, float]]:
    most = max(NEIGHBORHOODS)
    try:
        as_published = nearest_users(mirror, OPERATOR, user_id, most, "paper")
    except Problem:
        as_published = {}
    return {
        "cognitive": nearest_users(mirror, OPERATOR, user_id, most),
        "cognitive (paper)": as_published,
        "pearson": table.neighbors(user_id, most, over_all_places=True) if table else {},
    }


def _suggested(db: Session, trial: Trial, pair: PairRow, chosen: PlaceRow, method: Method) -> bool:
    """Whether the user would have been shown their choice, had they named its country."""
    wanted = Likeness(
        user=pair.user_id,
        source=trial.source,
        country=chosen.country,
        scope="anywhere",
        method=method,
        limit=TOP,
    )
    try:
        return chosen.id in [place.id for place in find_lookalikes(db, OPERATOR, pair.place_id, wanted).items]
    except Problem:
        return False


def _rate(hits: Sequence[bool]) -> dict[str, float]:
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return {"hit_rate": sum(hits) / len(hits), "low": float(low), "high": float(high)}


def try_pairs(db: Session, trial: Trial, advance: Callable[[float], None]) -> dict[str, Any] | None:
    folds, own = _folds(db, trial), _alphas(notice(db, ()))
    if not (total := sum(map(len, folds))):
        return None
    outcomes: dict[tuple[str, int], list[tuple[float, float, bool]]] = defaultdict(list)
    suggested: dict[Method, list[bool]] = {"default": [], "paper": []}
    for fold in folds:
        savepoint = db.begin_nested()
        remove_pairs(db, PairRow.id.in_(pair.id for pair in fold))
        mirror = notice(db, {pair.user_id for dealt in folds for pair in dealt})
        alphas = _alphas(mirror)
        left = db.execute(select(PairRow.user_id, PairRow.place_id, PairRow.similar_place_id)).all()
        table = UserTable((user, place, 1) for user, *both in left for place in both) if left else None
        neighbors = {
            user_id: _neighbors(mirror, user_id, table) for user_id in {pair.user_id for pair in fold}
        }
        for pair in fold:
            chosen, question = db.get_one(PlaceRow, pair.similar_place_id), _question(mirror.places, pair)
            for name, nearest in neighbors[pair.user_id].items():
                for count in NEIGHBORHOODS:
                    alpha = _mean_alpha(alphas, nearest, count)
                    outcomes[name, count].append(
                        (question.value(alpha), question.value(own[pair.user_id]), question.hit(alpha))
                    )
            for method, hits in suggested.items():
                hits.append(_suggested(db, trial, pair, chosen, method))
            advance(len(suggested["default"]) / total)
        savepoint.rollback()
    notice(db, {pair.user_id for dealt in folds for pair in dealt})
    by_neighbors = []
    for (name, count), rows in outcomes.items():
        predicted, true, found = zip(*rows, strict=True)
        by_neighbors.append(
            {"method": name, "neighbors": count, **errors(predicted, true), "hit_rate": float(np.mean(found))}
        )
    return {
        "held_out": total,
        "neighbors": by_neighbors,
        "suggestions": [{"method": method, **_rate(hits)} for method, hits in suggested.items()],
    }
