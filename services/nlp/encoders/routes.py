"""The text routes."""

from typing import Annotated

from pydantic import Field, StringConstraints

from ..common.arrays import Encoded
from ..common.broker import Call
from ..common.schemas import Input, Output
from ..common.web import routes

api = routes("Text")


class Texts(Input):
    texts: list[Annotated[str, StringConstraints(max_length=200_000)]] = Field(min_length=1, max_length=256)


class Embedding(Output):
    vector: list[float]


class Embeddings(Output):
    items: list[Embedding]
    model: str


@api.post("/text/embeddings", responses={200: Embeddings})
def embed_texts(body: Texts) -> Embeddings:
    """Turn texts into unit vectors"""
    encoded = Encoded.unpack(Call("nlp.embed", body.texts).result())
    vectors = encoded.rows.astype(float).round(6).tolist()
    return Embeddings(items=[Embedding(vector=vector) for vector in vectors], model=encoded.model)
