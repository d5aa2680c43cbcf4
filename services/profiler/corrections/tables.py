"""Each user's latest correction."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from ...common.database import Table


class CorrectionRow(Table):
    __tablename__ = "corrections"
    __table_args__ = ({"schema": "profiler"},)

    user: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str]
    uncalibrated: Mapped[dict[str, Any]]
    shown: Mapped[dict[str, Any]]
    adjusted: Mapped[dict[str, Any]]
    made_at: Mapped[datetime]
