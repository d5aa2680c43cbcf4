"""The places schema."""

from datetime import datetime
from typing import Any

from pgvector.sqlalchemy import HALFVEC, VECTOR
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    ForeignKey,
    Identity,
    Index,
    UniqueConstraint,
    any_,
    bindparam,
    false,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import Mapped, mapped_column

from ..common.database import Table


def is_any(column: Any) -> ColumnElement[bool]:
    """For a statement that is built once, and given a list as its parameter `wanted`."""
    found: ColumnElement[bool] = column == any_(bindparam("wanted", type_=ARRAY(column.type)))
    return found


class PlaceRow(Table):
    __tablename__ = "places"
    __table_args__ = (
        *(Index(f"places_by_{column}", column) for column in ("country", "city_key")),
        Index("places_by_name", "name_key", "id"),
        Index(
            "places_by_name_parts",
            "name_key",
            postgresql_using="gin",
            postgresql_ops={"name_key": "gin_trgm_ops"},
        ),
        Index("places_by_peers", "source", "type", "country", text("hashtext(id)")),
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
    album: Mapped[dict[str, Any] | None]
    """What its pictures say of it, if it has any."""
    text_factors: Mapped[Any | None] = mapped_column(VECTOR(7))
    """Its factors without the album's part in them."""
    text_model: Mapped[str | None]
    """The part of `factors_model` that read its words."""
    meaning: Mapped[Any] = mapped_column(HALFVEC(), deferred=True)
    meaning_model: Mapped[str]
    suggested: Mapped[bool] = mapped_column(server_default=false())
    """By a user. No file brought it, so none removes it."""

    @property
    def thumbnail(self) -> str | None:
        return self.album["thumbnail"] if self.album else None


class UserRow(Table):
    __tablename__ = "users"
    __table_args__ = (Index("users_by_age", "created_at", "id"), {"schema": "places"})

    id: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    predicted: Mapped[dict[str, Any] | None]
    adjusted: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())
    alpha: Mapped[dict[str, Any] | None]
    pattern: Mapped[dict[str, Any] | None]
    leaning: Mapped[Any | None] = mapped_column(VECTOR(5))
    paper_pattern: Mapped[Any | None] = mapped_column(VECTOR(3))


def _link(table: str, primary_key: bool = False) -> Mapped[str]:
    return mapped_column(ForeignKey(f"places.{table}.id", ondelete="CASCADE"), primary_key=primary_key)


class UnsentCorrectionRow(Table):
    __tablename__ = "unsent_corrections"
    __table_args__ = ({"schema": "places"},)

    user_id: Mapped[str] = _link("users", primary_key=True)
    correction: Mapped[dict[str, Any]]


class RatingRow(Table):
    __tablename__ = "ratings"
    __table_args__ = (Index("ratings_by_place", "place_id", "number"), {"schema": "places"})

    user_id: Mapped[str] = _link("users", primary_key=True)
    place_id: Mapped[str] = _link("places", primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, Identity())
    rating: Mapped[float]
    source: Mapped[str | None]
    """The import that it came from, if it did."""
    in_file: Mapped[float | None]
    """What a ratings file last said. An imported rating with none is a review's."""


class MarkRow(Table):
    """A place that a user has saved or dismissed."""

    __tablename__ = "marks"
    __table_args__ = (Index("marks_by_place", "place_id"), {"schema": "places"})

    user_id: Mapped[str] = _link("users", primary_key=True)
    place_id: Mapped[str] = _link("places", primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, Identity())
    mark: Mapped[str]


class SuggestionRow(Table):
    __tablename__ = "suggestions"
    __table_args__ = (
        *(Index(f"suggestions_by_{column}", column) for column in ("user_id", "place_id")),
        {"schema": "places"},
    )

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    user_id: Mapped[str] = _link("users")
    name: Mapped[str]
    type: Mapped[str]
    country: Mapped[str]
    city: Mapped[str | None]
    description: Mapped[str | None]
    source: Mapped[str]
    state: Mapped[str]
    place_id: Mapped[str | None] = mapped_column(ForeignKey("places.places.id", ondelete="CASCADE"))
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class PairRow(Table):
    __tablename__ = "pairs"
    __table_args__ = (
        UniqueConstraint("user_id", "place_id", "similar_place_id", name="one_pair"),
        *(Index(f"pairs_by_{column}", column) for column in ("place_id", "similar_place_id")),
        {"schema": "places"},
    )

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    user_id: Mapped[str] = _link("users")
    place_id: Mapped[str] = _link("places")
    similar_place_id: Mapped[str] = _link("places")
    features: Mapped[dict[str, Any]]
    changes: Mapped[int]
    shown: Mapped[list[str]]
    rivals: Mapped[list[list[float | None]]] = mapped_column(JSONB)
    """The feature similarities of the places that were passed over."""
    source: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class ChangeRow(Table):
    """Written by triggers, for the mirrors to follow."""

    __tablename__ = "changes"
    __table_args__ = (Index("changes_by_xid", "xid"), {"schema": "places"})

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    xid: Mapped[int] = mapped_column(BigInteger, server_default=text("pg_current_xact_id()::text::bigint"))
    kind: Mapped[str]
    """The table that changed."""
    numbers: Mapped[list[int]] = mapped_column(ARRAY(BigInteger))
    """Of the places, or else of the users, whose rows those were."""
    noted_at: Mapped[datetime] = mapped_column(server_default=func.now())


class FitRow(Table):
    """Numbers fitted on this system's own data."""

    __tablename__ = "fits"
    __table_args__ = ({"schema": "places"},)

    name: Mapped[str] = mapped_column(primary_key=True)
    numbers: Mapped[dict[str, Any]]
