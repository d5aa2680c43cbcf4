"""The routes for synonyms."""

from pydantic import Field

from ...common.arrays import Encoded
from ...common.broker import Call
from ...common.database import transaction
from ...common.paging import Page
from ...common.schemas import Input, Output, Sentence
from ...common.web import routes
from ..encoders.choice import review_encoder, title
from .keeping import vocabulary_of
from .results import Distribution, Synonym

api = routes("Synonyms")


class SynonymQuery(Input):
    word: Sentence = Field(description="Any word or phrase")
    limit: int = Field(8, ge=1, le=200)


class _Origin(Output):
    model: str
    complete: bool = Field(description="False while only the commoner words have been embedded")


class Synonyms(Page[Synonym], _Origin):
    pass


class Similarities(Distribution, _Origin):
    pass


@api.get("/text/synonyms", responses={200: Synonyms})
def get_synonyms(query: SynonymQuery) -> Synonyms:
    """List the whole words that the review encoder puts nearest to a word or phrase"""
    with transaction() as db:
        version = review_encoder(db)
    vocabulary, complete = vocabulary_of(version.id)
    word = query.word.lower()  # As the vocabulary is.
    vector = Encoded.unpack(Call("nlp.encode", [word], version.id).result()).rows[0]
    return Synonyms(
        items=vocabulary.nearest(word, vector, query.limit), model=title(version), complete=complete
    )


@api.get("/text/synonyms/distribution", responses={200: Similarities})
def get_similarities() -> Similarities:
    """Get the distribution of similarities between the words of the encoder's vocabulary"""
    with transaction() as db:
        version = review_encoder(db)
    vocabulary, complete = vocabulary_of(version.id)
    return Similarities(**vocabulary.distribution.model_dump(), model=title(version), complete=complete)
