"""Listing reviews by date, and searching them by meaning."""

import datetime
from collections import defaultdict
from collections.abc import Sequence

from pydantic import Field, TypeAdapter
from sqlalchemy import ColumnElement, exists, func, select, tuple_
from sqlalchemy.orm import Session

from ...common.arrays import Encoded
from ...common.broker import Call
from ...common.callers import Caller
from ...common.paging import Page, RankedPaging
from ...common.schemas import Name, Output, Sentence, Storable
from ..encoders.choice import review_encoder, title
from ..sentiment.scale import LABELS, Aspect, Label, Scores
from ..tables import OpinionRow, ReviewRow, VectorRow
from .scope import Scope

_POSITION = TypeAdapter(tuple[datetime.date, Storable])


class ReviewSentiment(Output):
    label: Label
    scores: Scores
    aspects: dict[Aspect, Label]
    model: str


class Review(Output):
    id: str
    source: str
    place: str
    title: str | None
    text: str
    stars: float | None
    date: datetime.date | None
    language: str | None
    sentiment: ReviewSentiment | None = Field(None, description="Null until the review has been analysed")
    score: float | None = Field(None, description="In a search, its cosine with `q`")


class Reviews(Page[Review]):
    model: str | None = Field(None, description="In a search, the encoder")


class ReviewQuery(Scope, RankedPaging):
    q: Sentence | None = Field(None, description="Finds reviews by meaning, in place of listing the newest")
    aspect: Aspect | None = None
    sentiment: Label | None = Field(None, description="Of the review; with `aspect`, of its opinion on that")
    language: Name | None = None

    def wanted(self, caller: Caller) -> list[ColumnElement[bool]]:
        conditions = self.conditions(caller)
        judged = OpinionRow if self.aspect else ReviewRow
        labelled = [judged.label == LABELS.index(self.sentiment)] if self.sentiment else []
        if self.aspect:
            labelled = [
                exists().where(
                    OpinionRow.review == ReviewRow.number, OpinionRow.aspect == self.aspect, *labelled
                )
            ]
        if self.language:
            conditions.append(func.coalesce(ReviewRow.language, ReviewRow.detected_language) == self.language)
        return conditions + labelled


def list_reviews(db: Session, caller: Caller, query: ReviewQuery) -> Reviews:
    """Newest first, and those with no date last."""
    date = func.coalesce(ReviewRow.date, datetime.date.min)
    newest = select(ReviewRow).where(*query.wanted(caller))
    if before := query.position(_POSITION):
        newest = newest.where(tuple_(date, ReviewRow.id) < before)
    found = db.scalars(newest.order_by(date.desc(), ReviewRow.id.desc()).limit(query.limit + 1)).all()
    rows, cursor = query.cut(found, lambda row: (str(row.date or datetime.date.min), row.id))
    return Reviews(items=_described(db, rows), next=cursor)


def search_reviews(db: Session, caller: Caller, query: ReviewQuery) -> Reviews:
    encoder = review_encoder(db)
    [meaning] = Encoded.unpack(Call("nlp.encode", [query.q], encoder.id).result()).rows
    distance = VectorRow.vector.max_inner_product(meaning)
    nearest = select(VectorRow.review, distance).where(VectorRow.encoder == encoder.id)
    if wanted := query.wanted(caller):
        nearest = nearest.join(ReviewRow).where(*wanted)
    ranking = db.execute(nearest.order_by(distance, VectorRow.review).limit(query.reach())).all()
    if not ranking and review_encoder(db).id != encoder.id:  # A switch has just taken its vectors away.
        return search_reviews(db, caller, query)
    page, cursor = query.unseen(ranking, lambda row: str(row[0]))
    cosines = {number: round(-away, 4) for number, away in page}
    by_number = {
        row.number: row for row in db.scalars(select(ReviewRow).where(ReviewRow.number.in_(cosines)))
    }
    rows = [by_number[number] for number in cosines if number in by_number]
    items = _described(db, rows)
    for item, row in zip(items, rows, strict=True):
        item.score = cosines[row.number]
    return Reviews(items=items, next=cursor, model=title(encoder))


def _described(db: Session, rows: Sequence[ReviewRow]) -> list[Review]:
    aspects: dict[int, dict[str, Label]] = defaultdict(dict)
    for opinion in db.scalars(select(OpinionRow).where(OpinionRow.review.in_(row.number for row in rows))):
        aspects[opinion.review][opinion.aspect] = LABELS[opinion.label]
    reviews = [Review.model_validate(row) for row in rows]
    for review, row in zip(reviews, rows, strict=True):
        review.language = row.language or row.detected_language
        if row.label is not None and row.scores and row.scored_by:
            review.sentiment = ReviewSentiment(
                label=LABELS[row.label],
                scores=Scores.of(row.scores),
                aspects=aspects[row.number],
                model=row.scored_by,
            )
    return reviews
