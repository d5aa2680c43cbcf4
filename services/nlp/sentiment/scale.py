"""The classes of sentiment and the aspects that a review can speak of."""

from collections.abc import Sequence
from typing import Literal, Self, get_args

from ...common.schemas import Output

Label = Literal["negative", "neutral", "positive"]
LABELS: tuple[Label, ...] = get_args(Label)
Aspect = Literal[
    "room",
    "cleanliness",
    "service",
    "food",
    "value",
    "location",
    "crowds",
    "noise",
    "facilities",
    "atmosphere",
    "sights",
]
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)


class Scores(Output):
    """Probabilities."""

    negative: float
    neutral: float
    positive: float

    @classmethod
    def of(cls, scores: Sequence[float]) -> Self:
        return cls(**{label: round(score, 7) for label, score in zip(LABELS, scores, strict=True)})


def class_of(stars: float) -> int:
    """One or two stars are negative, three neutral, four or five positive; a half star goes outwards."""
    return 0 if stars < 2.75 else 1 if stars <= 3.25 else 2
