"""What is reported about topics."""

from pydantic import Field

from ...common.schemas import Output


class Frequency(Output):
    word: str
    in_topic: int = Field(description="Times that the topic's texts use it")
    overall: int = Field(description="Times that all the texts use it")


class ReviewFrequency(Frequency):
    example_ids: list[str] = Field([], description="Up to three of the topic's reviews that use it")


class _Topic(Output):
    words: list[str]
    size: int
    examples: list[str] = Field(description="The texts nearest to its centre, nearest first")
    x: float = Field(description="Its centre on the first principal component")
    y: float


class Topic(_Topic):
    frequencies: list[Frequency] = Field(description="One for each of `words`")
    example_indices: list[int] = Field(description="Where the examples are in the input")


class ReviewTopic(_Topic):
    frequencies: list[ReviewFrequency] = Field(description="One for each of `words`")
    example_ids: list[str] = Field(description="The reviews that the examples are")
    stars: float | None = Field(description="The mean of its reviews that have stars")


class Trial(Output):
    k: int
    silhouette: float


class _Choice(Output):
    silhouette: float | None = Field(description="Null with fewer than two topics")
    trials: list[Trial] = Field(description="Each number of topics that was tried")


class Topics(_Choice):
    topics: list[Topic] = Field(description="Largest first")
    assignments: list[int | None] = Field(description="Each text's place in `topics`; null for a blank one")


class ReviewTopics(_Choice):
    topics: list[ReviewTopic] = Field(description="Largest first")
    total: int = Field(description="The reviews that match")
    read: int = Field(description="Those that the topics were found in")
    model: str
