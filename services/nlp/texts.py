"""Batches of texts in requests, and how they reach the workers."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints, field_validator

from ..common.batches import by_size
from ..common.broker import Call
from ..common.reviews import LONGEST_TEXT
from ..common.schemas import Input, whole_characters

Text = Annotated[str, StringConstraints(max_length=LONGEST_TEXT), BeforeValidator(whole_characters)]
REQUEST_CHARACTERS = 2_000_000
TASK_CHARACTERS = 16_000
"""About a second's work, which is how long someone else's short request may have to wait."""
UNDER_WAY = 3


class Texts(Input):
    texts: list[Text] = Field(min_length=1, max_length=256)

    @field_validator("texts")
    @classmethod
    def _not_too_much(cls, texts: list[str]) -> list[str]:
        if sum(map(len, texts)) > REQUEST_CHARACTERS:
            raise ValueError(f"send at most {REQUEST_CHARACTERS:,} characters in one request")
        return texts


def in_parts(task: str, texts: Sequence[str], *args: Any) -> Iterator[Any]:
    """The results of a task on each part of the texts, in order. Several workers can share them."""
    calls: deque[Call] = deque()
    for part in by_size(texts, len, TASK_CHARACTERS):
        patience = 30 + UNDER_WAY * sum(map(len, part)) / 2000
        calls.append(Call(task, part, *args, patience=patience, continues=bool(calls)))
        if len(calls) == UNDER_WAY:
            yield calls.popleft().result()
    yield from (call.result() for call in calls)
