"""What is reported about a vocabulary."""

from pydantic import Field

from ...common.schemas import Output


class Synonym(Output):
    word: str
    similarity: float = Field(description="The cosine of the two vectors")


class Bin(Output):
    low: float
    high: float
    share: float


class Distribution(Output):
    words: int = Field(description="The size of the vocabulary")
    pairs: int = Field(description="How many pairs of different words were compared")
    mean: float
    deviation: float
    bins: list[Bin]
