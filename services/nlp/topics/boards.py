"""Topics while someone waits: of few enough texts to need no job, and with nothing stored."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from ...common.arrays import Encoded, Matrix
from ...common.callers import SERVICE, caller
from ...common.catalogue import Area
from ...common.database import transaction
from ...common.descriptions import Descriptions, DescriptionsWanted
from ...common.peers import ask
from ...common.problems import answer
from ...common.schemas import Output
from ...common.web import routes
from ..encoders.choice import review_encoder, title
from ..reviews.scope import Scope
from ..texts import in_parts
from .results import Frequency, Topics
from .routes import Manner
from .stored import QUICK_TEXTS, quick_topics
lazy from .clusters import find_topics

MOST_TEXTS = 300
MOST_CHARACTERS = 60_000
api = routes("Topic boards")


class BoardRequest(Scope, Manner):
    of: Literal["reviews", "descriptions", "texts"]
    texts: list[Annotated[str, StringConstraints(min_length=1)]] = Field([], max_length=MOST_TEXTS)

    @model_validator(mode="after")
    def _fits_its_subject(self) -> Self:
        if (self.of == "texts") != bool(self.texts):
            raise ValueError("send texts with of=texts, and only then")
        if self.texts and any(getattr(self, name) for name in Scope.model_fields):
            raise ValueError("filters choose reviews or descriptions; leave them out with texts")
        if self.of == "descriptions" and self.place:
            raise ValueError("one place has one description; filter by city, country, type or source")
        if sum(map(len, self.texts)) > MOST_CHARACTERS:
            raise ValueError(f"send at most {MOST_CHARACTERS:,} characters; POST /text/topics takes more")
        return self


class BoardTopic(Output):
    frequencies: list[Frequency] = Field(description="Its top 15 words")
    size: int
    x: float
    y: float
    examples: list[str]
    example_places: list[str] = Field([], description="For descriptions: the places that the examples are of")
    stars: float | None = None


class Board(Output):
    topics: list[BoardTopic] = Field(description="Largest first")
    total: int = Field(description="The texts that match")
    read: int = Field(description="Those that the topics were found in")
    model: str


@api.post("/text/topics/board", responses={200: Board})
def make_board(body: BoardRequest) -> Board:
    """Get topics at once: of up to 1,000 analysed reviews or places' descriptions, or of 300 texts"""
    if body.of == "reviews":
        conditions = body.conditions(caller())
        with transaction() as db:
            return Board.model_validate(quick_topics(db, conditions, body.method, body.k))
    return _of_texts(body) if body.texts else _of_descriptions(body)


def _of_texts(body: BoardRequest) -> Board:
    with transaction() as db:
        version = review_encoder(db)
    parts = [Encoded.unpack(part).rows for part in in_parts("nlp.encode", body.texts, version.id)]
    found, count = _find(body.texts, np.concatenate(parts), body), len(body.texts)
    return Board(topics=found.model_dump()["topics"], total=count, read=count, model=title(version))


def _of_descriptions(body: BoardRequest) -> Board:
    seen = caller().sources
    sources = [name for name in body.source if seen is None or name in seen] if body.source else seen
    wanted = DescriptionsWanted(
        **body.model_dump(include=set(Area.model_fields)), source=sources, most=QUICK_TEXTS
    )
    reply = ask("places", "POST", "/internal/descriptions", SERVICE, json=wanted.model_dump())
    sample = Descriptions.model_validate(answer(reply))
    vectors = np.array([np.frombuffer(item.vector, ">f2") for item in sample.items], np.float32)
    topics = [
        BoardTopic(
            **topic.model_dump(include=set(BoardTopic.model_fields)),
            example_places=[sample.items[at].id for at in topic.example_indices],
        )
        for topic in _find([item.text for item in sample.items], vectors, body).topics
    ]
    return Board(topics=topics, total=sample.total, read=len(sample.items), model=sample.model)


def _find(texts: list[str], vectors: Matrix, manner: Manner) -> Topics:
    return find_topics(texts, vectors, manner.method, manner.k)
