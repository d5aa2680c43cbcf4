"""Studies and their participants."""

import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Identity, Index, Text, func
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from ...common.database import Table
from ...common.schemas import Method
from ..aggregation import Aggregation


class StudyRow(Table):
    __tablename__ = "studies"
    __table_args__ = ({"schema": "profiler"},)

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: secrets.token_hex(8))
    """Whoever knows it may take part, so it cannot be guessed."""
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    title: Mapped[str]
    information: Mapped[str]
    method: Mapped[Method] = mapped_column(Text)
    capacity: Mapped[int]
    open: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class ParticipantRow(Table):
    __tablename__ = "participants"
    __table_args__ = (Index("participants_by_user", "user", "study", unique=True), {"schema": "profiler"})

    study: Mapped[str] = mapped_column(
        ForeignKey("profiler.studies.id", ondelete="CASCADE"), primary_key=True
    )
    id: Mapped[str] = mapped_column(primary_key=True)
    """The participant's secret. Exports give `number` in its place."""
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    user: Mapped[str | None]
    site: Mapped[str | None]
    """The users' source of the client that enrolled them."""
    aggregation: Mapped[Aggregation] = mapped_column(Text)
    mobile: Mapped[bool | None]
    model: Mapped[str | None]
    pictures: Mapped[list[list[float]] | None] = mapped_column(JSONB(none_as_null=True))
    """Seven scores for each picture, in the order of the upload."""
    order: Mapped[list[int] | None] = mapped_column(JSONB(none_as_null=True))
    reranks: Mapped[int | None]
    predicted: Mapped[dict[str, Any] | None]
    answers: Mapped[dict[str, Any] | None]
    consented_at: Mapped[datetime] = mapped_column(server_default=func.now())
    ranked_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
