"""How well held-out ratings are predicted and recommended."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ..ratings import HIGHEST, LOWEST
from ..recommending.predictions import predict
from ..recommending.recommendations import recommend
from ..recommending.wishes import PlaceWish
from ..tables import PlaceRow, RatingRow
from .baselines import UserTable, errors, ranking_quality
from .holdout import Trial, hold_out_ratings
from .rehearsal import OPERATOR

LIST_LENGTH = 10
PEARSON_NEIGHBORS = 50


def try_ratings(db: Session, trial: Trial, advance: Callable[[float], None]) -> dict[str, Any] | None:
    if not (held := hold_out_ratings(db, trial)):
        return None
    cells = (
        select(RatingRow.user_id, RatingRow.place_id, RatingRow.rating).join(PlaceRow).where(*trial.in_view())
    )
    table = UserTable(db.execute(cells))
    lists: dict[str, list[list[str]]] = {"roamkin": [], "pearson": [], "popularity": []}
    guesses: dict[str, list[float]] = {name: [] for name in lists}
    for done, one in enumerate(held, 1):
        page = recommend(db, OPERATOR, PlaceWish(user=one.user, source=trial.source, limit=LIST_LENGTH))
        lists["roamkin"].append([place.id for place in page.items])
        lists["pearson"].append(table.recommend(one.user, LIST_LENGTH, PEARSON_NEIGHBORS))
        lists["popularity"].append(table.recommend(one.user, LIST_LENGTH))
        guesses["roamkin"].append(predict(db, OPERATOR, one.user, [one.place])[one.place])
        guesses["pearson"].append(
            float(np.clip(table.predict(one.user, one.place, PEARSON_NEIGHBORS), LOWEST, HIGHEST))
        )
        guesses["popularity"].append(table.mean)
        advance(done / len(held))
    catalogue = db.execute(select(func.count()).select_from(PlaceRow).where(*trial.in_view())).scalar_one()
    true, wanted = [one.rating for one in held], [one.place for one in held]
    methods = [
        {"method": name, **errors(guesses[name], true), **ranking_quality(lists[name], wanted, catalogue)}
        for name in lists
    ]
    return {"held_out": len(held), "methods": methods}
