"""The nlp schema."""

import datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from ..common.database import Table


class ReviewRow(Table):
    __tablename__ = "reviews"
    __table_args__ = (
        *(Index(f"reviews_by_{column}", column) for column in ("source", "place", "user")),
        {"schema": "nlp"},
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str]
    place: Mapped[str]
    user: Mapped[str | None]
    title: Mapped[str | None]
    text: Mapped[str]
    stars: Mapped[float | None]
    date: Mapped[datetime.date | None]
    language: Mapped[str | None]
