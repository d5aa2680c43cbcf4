"""A visitor's alpha as shares that can be drawn."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..places.likeness import FEATURE_TITLES


class Weight(NamedTuple):
    title: str
    share: float
    shift: int
    """In percentage points."""


def weights(cognition: Any, before: Mapping[str, float] | None) -> list[Weight]:
    """Only the features that their pairs had: of the others, nothing has been learnt."""
    used = [name for name in FEATURE_TITLES if cognition and cognition["pattern"][name]]

    def shares(alpha: Mapping[str, float]) -> dict[str, float]:
        return {name: alpha[name] / sum(alpha[other] for other in used) for name in used}

    if not used:
        return []
    now, then = shares(cognition["alpha"]), shares(before or dict.fromkeys(used, 1))
    return [
        Weight(FEATURE_TITLES[name], now[name], round(100 * now[name]) - round(100 * then[name]))
        for name in used
    ]
