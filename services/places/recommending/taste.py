"""What a traveller is looking for, and why a place answers it."""

from dataclasses import dataclass, field

import numpy as np

from ...common.arrays import Vector, unit
from ...common.factors import FACTORS, TITLES

FULL_STRENGTH = 1.2
"""The length of the factors of a place that is ideal for someone. Blander places fit in proportion."""
CLOSE_CONCEPT = 0.28
CLOSE_MEANING = 0.45
"""The cosines from which a description can be said to be about a concept, or a phrase."""


@dataclass(frozen=True)
class Cue:
    """Something in words that places are compared with, and the reason to give when one is close."""

    meaning: Vector
    reason: str


@dataclass(frozen=True)
class Taste:
    factors: Vector | None = None
    concepts: list[str] = field(default_factory=list)
    """What their pictures show, the main theme first."""
    cues: list[Cue] = field(default_factory=list)
    meaning_model: int = 0
    """The mirror's code for the model that read the cues."""
    profile_alone: bool = False
    """Whether the factors are their profile's, with no sentence or liked place mixed in."""

    @property
    def personal(self) -> bool:
        return bool(self.cues or self.concepts or (self.factors is not None and self.factors.any()))

    def direction(self) -> Vector:
        """The profile's shape as a unit vector. Most of its lowest factor is taken off, to sharpen it."""
        shape = (
            np.ones(len(FACTORS))
            if self.factors is None or not self.factors.any()
            else self.factors - 0.75 * self.factors.min()
        )
        return unit(shape)

    def gist(self) -> Vector:
        """What the cues have in common, as a unit vector."""
        return unit(np.sum([cue.meaning for cue in self.cues], axis=0))

    def reasons(self, factors: Vector, shown: Vector, meaning: Vector) -> list[str]:
        """`shown` is the place's cosine with each of the concepts."""
        reasons = []
        if shown.max(initial=0) >= CLOSE_CONCEPT:
            reasons.append(f"Like your pictures of {self.concepts[shown.argmax()]}")
        if self.cues and meaning.any():
            cue = max(self.cues, key=lambda cue: float(cue.meaning @ meaning))
            if cue.meaning @ meaning >= CLOSE_MEANING:
                reasons.append(cue.reason)
        if self.factors is not None and self.factors.any():
            wanted = (self.factors >= 0.6 * self.factors.max()) & (factors >= 0.5)
            if shared := [TITLES[FACTORS[at]] for at in np.argsort(-self.factors * factors) if wanted[at]]:
                reasons.append(
                    f"Strong on {' and '.join(shared[:2])}{', like your profile' * self.profile_alone}"
                )
        return reasons
