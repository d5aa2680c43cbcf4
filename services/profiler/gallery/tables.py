"""The pictures of places. Only a thumbnail and a vector are kept of each."""

from typing import Any

from pgvector.sqlalchemy import VECTOR
from sqlalchemy import BigInteger, Identity, Index
from sqlalchemy.orm import Mapped, mapped_column

from ...common.database import Table


class PictureRow(Table):
    __tablename__ = "pictures"
    __table_args__ = (
        *(Index(f"pictures_by_{column}", column) for column in ("place", "source")),
        {"schema": "profiler"},
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    """A digest of the place's id and the imported file, so what it names never changes."""
    number: Mapped[int] = mapped_column(BigInteger, Identity())
    place: Mapped[str]
    source: Mapped[str]
    name: Mapped[str]
    thumbnail: Mapped[bytes] = mapped_column(deferred=True)
    vector: Mapped[Any] = mapped_column(VECTOR())
    encoder: Mapped[str]
