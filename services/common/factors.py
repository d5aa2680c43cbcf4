"""The Seven-Factor model, and the forms in which services hand profiles to each other."""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import Field

from .schemas import Input, Name

Score = Annotated[float, Field(ge=0, le=1)]


class Factors(Input):
    """Seven scores from 0 to 1, each independent of the others."""

    sun_chillout: Score = Field(
        title="Sun & Chill-Out", description="Warm weather, beaches and taking it easy"
    )
    knowledge_travel: Score = Field(
        title="Knowledge & Travel", description="Sights, museums and learning as you go"
    )
    independence_history: Score = Field(
        title="Independence & History", description="History and tradition at your own pace"
    )
    culture_indulgence: Score = Field(
        title="Culture & Indulgence", description="Art, good food and a little luxury"
    )
    social_sports: Score = Field(title="Social & Sports", description="Being active and meeting locals")
    action_fun: Score = Field(title="Action & Fun", description="Thrills, parties and late nights")
    nature_recreation: Score = Field(
        title="Nature & Recreation", description="Scenery and silence, far from the crowds"
    )

    @classmethod
    def of(cls, scores: Iterable[float]) -> Self:
        return cls(**{name: round(float(score), 4) for name, score in zip(FACTORS, scores, strict=True)})

    def scores(self) -> list[float]:
        return [getattr(self, name) for name in FACTORS]


FACTORS = tuple(Factors.model_fields)
TITLES = {name: field.title or name for name, field in Factors.model_fields.items()}
MEANINGS = {name: field.description or "" for name, field in Factors.model_fields.items()}

Concepts = Annotated[list[Name], Field(max_length=16)]


class Uncalibrated(Input):
    factors: Factors
    model: str


class Prediction(Input):
    """A profile as the profiler made it."""

    factors: Factors
    concepts: Concepts = Field([], description="What the pictures show. Pass it on to `/recommendations`.")
    model: str
    uncalibrated: Uncalibrated | None = Field(
        None, description="A traveller's profile from pictures, before any calibration"
    )


def place_words(name: str, place_type: str, description: str | None) -> str:
    """A place as the encoders read it. The text head is fitted on this form, so change both together."""
    kind = "" if place_type in ("attraction", "destination") else f" ({place_type})"
    return f"{name}{kind}. {description or ''}".strip()
