"""What other services ask of nlp, which keeps the reviews."""

import datetime
from typing import Annotated

from pydantic import Field

from .callers import Caller
from .ids import SourceName
from .schemas import Input, Name, Output, Storable

ANALYSIS_JOB = "nlp.analyse"
REVIEW_BATCH = 500
LONGEST_TEXT = 200_000


class ReviewFields(Input):
    """What a source says in a review. It has no field for the reviewer's name."""

    id: Name = Field(min_length=1)
    source: SourceName
    place: Name = Field(min_length=1)
    user: Name | None = Field(None, description="An opaque user id")
    title: Storable | None = None
    text: Storable = Field(min_length=1)
    stars: Annotated[float, Field(ge=0, le=5)] | None = None
    date: datetime.date | None = None
    language: Name | None = None


class ReviewBatch(Input):
    """The body of `POST /internal/reviews`."""

    reviews: list[ReviewFields] = Field(max_length=REVIEW_BATCH)


class ReviewCounts(Output):
    added: int
    updated: int
    unchanged: int


class KeysWanted(Input):
    """The body of `POST /internal/review-keys`, which lists a source's reviews a page at a time."""

    source: SourceName
    after: Storable
    users: list[Storable] | None = None


class ReviewFacts(Output):
    id: str
    user: str | None
    place: str
    stars: float | None
    date: datetime.date | None


class ReviewKey(ReviewFacts):
    wording: str | None
    """The MD5 of its text, where it has neither a user nor a date to be known by."""


class ReviewKeys(Output):
    items: list[ReviewKey]


class OwnReview(ReviewFacts):
    title: str | None
    text: str


class ClusterRating(Output):
    study: str
    position: int
    rating: int
    answered_at: datetime.datetime


class NlpData(Output):
    """What nlp holds of a user."""

    reviews: list[OwnReview]
    cluster_ratings: list[ClusterRating]


class QuotesWanted(Input):
    """The body of `POST /internal/quotes`."""

    caller: Caller
    places: list[Storable]


class Quote(Output):
    text: str = Field(description="A sentence of the review, as it was written")
    aspect: str
    sentiment: str
    review: str
    date: datetime.date | None


class Quotes(Output):
    by_place: dict[str, Quote]


class Forgetting(Input):
    """The body of `POST /internal/forget`. Whatever matches any one field goes."""

    source: SourceName | None = None
    places: list[Name] = []
    user: Storable | None = None
    reviews: list[Name] = []
