"""Reviews and their analyses."""

import datetime
from typing import Any

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import REAL, BigInteger, ForeignKey, Identity, Index, SmallInteger, literal_column
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from ..common.database import Table


class ReviewRow(Table):
    __tablename__ = "reviews"
    __table_args__ = (
        *(Index(f"reviews_by_{column}", column) for column in ("source", "place", "user")),
        Index("reviews_by_date", literal_column("COALESCE(date, '0001-01-01'::date)"), "id"),
        {"schema": "nlp"},
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    source: Mapped[str]
    place: Mapped[str]
    user: Mapped[str | None]
    title: Mapped[str | None]
    text: Mapped[str]
    stars: Mapped[float | None]
    date: Mapped[datetime.date | None]
    language: Mapped[str | None]
    detected_language: Mapped[str | None]
    label: Mapped[int | None] = mapped_column(SmallInteger)
    scores: Mapped[list[float] | None] = mapped_column(ARRAY(REAL))
    sentiment_model: Mapped[str | None]
    """The one that served when it was scored. That may have left the review to the shipped one."""
    scored_by: Mapped[str | None]
    aspect_model: Mapped[str | None]

    @property
    def words(self) -> str:
        """What the models read."""
        return f"{self.title}\n{self.text}" if self.title else self.text


def _review() -> Mapped[int]:
    return mapped_column(BigInteger, ForeignKey("nlp.reviews.number", ondelete="CASCADE"), primary_key=True)


class VectorRow(Table):
    __tablename__ = "vectors"
    __table_args__ = ({"schema": "nlp"},)

    review: Mapped[int] = _review()
    encoder: Mapped[str] = mapped_column(primary_key=True)
    """The id of its version."""
    vector: Mapped[Any] = mapped_column(HALFVEC())


class OpinionRow(Table):
    """What one review makes of one aspect, with the sentence that says it best."""

    __tablename__ = "opinions"
    __table_args__ = ({"schema": "nlp"},)

    review: Mapped[int] = _review()
    aspect: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[int] = mapped_column(SmallInteger)
    start: Mapped[int]
    length: Mapped[int]
    aptness: Mapped[float] = mapped_column(REAL)
    """How well the sentence serves as a quote."""
