"""What is reported about topics."""

from pydantic import Field

from ...common.schemas import Output


class Frequency(Output):
    word: str
    in_topic: int = Field(description="Times that the topic's texts use it")
    overall: int = Field(description="Times that all the texts use it")


class Topic(Output):
    words: list[str]
    frequencies: list[Frequency] = Field(description="One for each of `words`")
    size: int
    examples: list[str] = Field(description="The texts nearest to its centre, nearest first")
    example_indices: list[int] = Field(description="Where the examples are in the input")
    x: float = Field(description="Its centre on the first principal component")
    y: float


class Trial(Output):
    k: int
    silhouette: float


class Topics(Output):
    topics: list[Topic] = Field(description="Largest first")
    assignments: list[int | None] = Field(description="Each text's place in `topics`; null for a blank one")
    silhouette: float | None = Field(description="Null with fewer than two topics")
    trials: list[Trial] = Field(description="Each number of topics that was tried")
