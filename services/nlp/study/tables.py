"""Cluster studies, with their photos, clusters and ratings."""

import secrets
from datetime import datetime
from typing import Literal

from sqlalchemy import BigInteger, ForeignKey, Identity, Index, SmallInteger, Text, func
from sqlalchemy.orm import Mapped, mapped_column

from ...common.database import Table
from ...common.schemas import Method

State = Literal["draft", "open", "closed"]


class ClusterStudyRow(Table):
    __tablename__ = "studies"
    __table_args__ = ({"schema": "nlp"},)

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: secrets.token_hex(8))
    """Whoever knows it may take part, so it cannot be guessed."""
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    title: Mapped[str]
    encoders: Mapped[list[str]]
    clusters: Mapped[int | None]
    method: Mapped[Method] = mapped_column(Text)
    capacity: Mapped[int]
    state: Mapped[State] = mapped_column(Text, default="draft")
    job: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


def _study() -> Mapped[str]:
    return mapped_column(ForeignKey("nlp.studies.id", ondelete="CASCADE"), primary_key=True)


class PhotoRow(Table):
    __tablename__ = "study_photos"
    __table_args__ = ({"schema": "nlp"},)

    study: Mapped[str] = _study()
    id: Mapped[str] = mapped_column(primary_key=True)
    """A hash of the thumbnail, so a photo that is sent twice counts once."""
    tags: Mapped[str]
    thumbnail: Mapped[bytes]


class ClusterRow(Table):
    __tablename__ = "study_clusters"
    __table_args__ = ({"schema": "nlp"},)

    study: Mapped[str] = _study()
    number: Mapped[int] = mapped_column(primary_key=True)
    side: Mapped[int] = mapped_column(SmallInteger)
    """Which of the study's two encoders made it."""
    words: Mapped[list[str]]
    photos: Mapped[list[str]]


class ClusterRatingRow(Table):
    __tablename__ = "study_ratings"
    __table_args__ = (Index("study_ratings_by_participant", "participant"), {"schema": "nlp"})

    study: Mapped[str] = _study()
    participant: Mapped[str] = mapped_column(primary_key=True)
    cluster: Mapped[int] = mapped_column(primary_key=True)
    position: Mapped[int]
    rating: Mapped[int] = mapped_column(SmallInteger)
    answered_at: Mapped[datetime] = mapped_column(server_default=func.now())
