"""What this service asks of nlp, which keeps the reviews."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel

from ..common.batches import by_size
from ..common.callers import SERVICE, Caller
from ..common.peers import ask
from ..common.problems import answer
from ..common.reviews import (
    KeysWanted,
    Quote,
    Quotes,
    QuotesWanted,
    ReviewBatch,
    ReviewFields,
    ReviewKey,
    ReviewKeys,
)

BATCH_CHARACTERS = 400_000
"""At twelve bytes of JSON for an emoji, this and one more review still fit in a request."""


def _post(route: str, body: BaseModel, patience: float = 120) -> Any:
    return answer(
        ask(
            "nlp", "POST", f"/internal/{route}", SERVICE, json=body.model_dump(mode="json"), patience=patience
        )
    )


def store_reviews(reviews: Sequence[ReviewFields]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for batch in by_size(
        reviews, lambda review: len(review.text) + len(review.title or ""), BATCH_CHARACTERS
    ):
        counts.update(_post("reviews", ReviewBatch(reviews=batch)))
    return counts


def review_keys(source: str, users: list[str] | None = None) -> Iterator[ReviewKey]:
    after = ""
    while keys := ReviewKeys(
        **_post("review-keys", KeysWanted(source=source, after=after, users=users))
    ).items:
        yield from keys
        after = keys[-1].id


def find_quotes(caller: Caller, place_ids: list[str]) -> dict[str, Quote]:
    return Quotes(**_post("quotes", QuotesWanted(caller=caller, places=place_ids), patience=3)).by_place
