"""What to pretrain, and for how long."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from ...common.schemas import Input, Method, Name
from ..encoders.naming import EncoderName


class Shape(NamedTuple):
    layers: int
    width: int
    learning_rate: float


Size = Literal["tiny", "mini", "small", "medium", "base"]
SHAPES: dict[Size, Shape] = {
    "tiny": Shape(2, 128, 2e-3),
    "mini": Shape(4, 256, 7e-4),
    "small": Shape(4, 512, 3e-4),
    "medium": Shape(8, 512, 2e-4),
    "base": Shape(12, 768, 1e-4),
}
CONTINUING_RATE = 2e-5
"""What the BERT repository advises for going on from a checkpoint."""
_PAPER = {"size": "base", "steps": 1_000_000, "batch": 256}


class Recipe(Input):
    name: Name = Field("pretrained", min_length=1, description="What the register calls the result")
    method: Method = Field("default", description="`paper` defaults to BERT-base and a million steps of 256")
    checkpoint: EncoderName | None = Field(None, description="A BERT to go on from; none starts from scratch")
    size: Size = "tiny"
    vocabulary: int = Field(30_522, ge=200, le=250_000, description="The most word pieces to learn")
    steps: int = Field(10_000, ge=1, le=10_000_000)
    batch: int = Field(32, ge=1, le=1024, description="Pairs of passages in a step")
    length: int = Field(128, ge=16, le=512, description="Tokens in a pair")
    learning_rate: float | None = Field(None, gt=0, le=0.1, description="By default, what suits the size")

    @model_validator(mode="before")
    @classmethod
    def _as_published(cls, given: Any) -> Any:
        return _PAPER | given if isinstance(given, dict) and given.get("method") == "paper" else given

    @model_validator(mode="after")
    def _one_start(self) -> Self:
        if self.checkpoint and self.model_fields_set & {"size", "vocabulary"}:
            raise ValueError(
                "a checkpoint brings its own size and vocabulary; leave those out, and method=paper too"
            )
        return self

    @property
    def rate(self) -> float:
        return self.learning_rate or (CONTINUING_RATE if self.checkpoint else SHAPES[self.size].learning_rate)
