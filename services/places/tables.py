"""The places schema."""

from datetime import datetime
from typing import Any

from pgvector.sqlalchemy import HALFVEC, VECTOR
from sqlalchemy import BigInteger, Identity, Index, func
from sqlalchemy.orm import Mapped, mapped_column

from ..common.database import Table


class PlaceRow(Table):
    __tablename__ = "places"
    __table_args__ = (
        *(Index(f"places_by_{column}", column) for column in ("source", "country", "city_key", "name_key")),
        {"schema": "places"},
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    source: Mapped[str]
    name: Mapped[str]
    type: Mapped[str]
    city: Mapped[str | None]
    country: Mapped[str | None]
    description: Mapped[str | None]
    rating: Mapped[float | None]
    ranking: Mapped[int | None]
    ranking_out_of: Mapped[int | None]
    review_count: Mapped[int | None]
    latitude: Mapped[float | None]
    longitude: Mapped[float | None]
    attributes: Mapped[dict[str, Any]]
    name_key: Mapped[str]
    city_key: Mapped[str | None]
    factors: Mapped[Any] = mapped_column(VECTOR(7))
    concepts: Mapped[dict[str, Any]]
    factors_model: Mapped[str]
    meaning: Mapped[Any] = mapped_column(HALFVEC(), deferred=True)
    meaning_model: Mapped[str]


class UserRow(Table):
    __tablename__ = "users"
    __table_args__ = ({"schema": "places"},)

    id: Mapped[str] = mapped_column(primary_key=True)
    predicted: Mapped[dict[str, Any] | None]
    adjusted: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())
