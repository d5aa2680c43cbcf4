"""Requests drawn at random, and the share of an exact scan's top ten that the served answers hold."""

from collections.abc import Callable, Iterator
from random import Random
from unittest.mock import patch

import numpy as np
from roamkin.common.factors import FACTORS
from roamkin.places.cognition.lookalikes import Likeness, find_lookalikes
from roamkin.places.evaluation.rehearsal import OPERATOR
from roamkin.places.mirror.live import OWN_MIRROR
from roamkin.places.mirror.mirror import Mirror
from roamkin.places.recommending import fit
from roamkin.places.recommending.recommendations import recommend
from roamkin.places.recommending.wishes import PlaceWish
from sqlalchemy.orm import Session

Request = tuple[str | None, dict]
"""A place and a query for its look-alikes, or None and a wish."""


class Asker:
    def __init__(self, mirror: Mirror, seed: int) -> None:
        self.dice, self.mirror = Random(seed), mirror
        self.places, self.users = list(mirror.places.slot_of), list(mirror.users.slot_of)
        alpha = mirror.users.alpha
        self.heed_meaning = [mirror.users.ids[slot] for slot in np.flatnonzero(alpha[:, 3] > 4)]

    def place(self) -> str:
        return self.dice.choice(self.places)

    def user(self) -> str:
        return self.dice.choice(self.users)

    def liked(self, most: int = 3) -> list[str]:
        return self.dice.sample(self.places, self.dice.randint(1, most))

    def factors(self) -> dict[str, float]:
        return {name: self.dice.random() for name in FACTORS}

    def concepts(self) -> list[str]:
        return self.dice.sample(self.mirror.places.labels["concepts"].texts[1:], 3)

    def filters(self) -> dict:
        """A type, a country or both, as often as places have them."""
        places, slot = self.mirror.places, self.mirror.places.slot_of[self.place()]
        names = self.dice.choice([["type"], ["country"], ["type", "country"]])
        chosen = {name: places.labels[name].texts[getattr(places, name)[slot]] for name in names}
        return {name: value for name, value in chosen.items() if value}

    def kinds(self) -> dict[str, Callable[[], Request]]:
        return {
            "Similar, equal alpha": lambda: (self.place(), {}),
            "Similar, skewed alpha": lambda: (self.place(), {"user": self.user()}),
            "Similar, alpha nearly all on meaning": lambda: (
                self.place(),
                {"user": self.dice.choice(self.heed_meaning)},
            ),
            "Similar, skewed alpha and filters": lambda: (
                self.place(),
                {"user": self.user(), **self.filters()},
            ),
            "Recommend from 1 to 3 liked places": lambda: (None, {"liked": self.liked()}),
            "Recommend from up to 20, with filters": lambda: (
                None,
                {"liked": self.liked(20), **self.filters()},
            ),
            "Recommend from a history": lambda: (None, {"user": self.user()}),
        }


def answer(db: Session, request: Request) -> list[str]:
    place, given = request
    if place:
        return [one.id for one in find_lookalikes(db, OPERATOR, place, Likeness(**given, limit=10)).items]
    return [one.id for one in recommend(db, OPERATOR, PlaceWish(**given)).items]


def recalls(
    db: Session, asker: Asker, served: Callable[[Request], list[str]], rounds: int
) -> Iterator[tuple[str, float]]:
    """The exact scan is the serving code with true cosines for every place, and no narrowing by gist."""
    places, db.info[OWN_MIRROR] = asker.mirror.places, asker.mirror
    whole = places.meanings(np.arange(len(places.ids)), places.meaning_model[places.slot_of[asker.place()]])

    def true_cosines(which, meanings, *_, **__):
        return (meanings.astype(np.float32) @ whole.T)[:, which]

    for name, draw in asker.kinds().items():
        requests = [draw() for _ in range(rounds)]
        found = [set(served(request)) for request in requests]
        with patch.object(places, "cosines", true_cosines), patch.object(fit, "BY_GIST", len(whole)):
            true = [set(answer(db, request)) for request in requests]
        yield (
            name,
            sum(len(one & other) for one, other in zip(found, true, strict=True)) / sum(map(len, true)),
        )
