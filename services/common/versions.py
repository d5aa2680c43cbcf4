"""The register of models trained on this system: which one serves, promotion, and rollback.

A slot is a role that one model fills at a time. Where none of its versions serves, the shipped model does.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Any

from pydantic import Field
from sqlalchemy import BigInteger, ForeignKey, Identity, Index, false, func, select, text, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Mapped, Session, mapped_column

from .database import Table, transaction
from .jobs import JobRow, ensure_job
from .problems import Problem
from .schemas import Output
from .stored_files import drop_files, put_file


@dataclass(frozen=True)
class Slot:
    refresh: str | None = None
    """The job that brings stored results up to date once another model serves."""
    switch: str | None = None
    """The job that has to prepare the way for another model, and then makes it serve."""


SLOTS = {
    "blend": Slot(),
    "calibration": Slot(),
    "encoder": Slot(switch="nlp.switch_encoder"),
    "paper": Slot(),
    "profiler": Slot(refresh="places.refresh"),
    "sentiment": Slot(refresh="nlp.analyse"),
}


class VersionRow(Table):
    __tablename__ = "model_versions"
    __table_args__ = (
        Index("one_serving_version", "slot", unique=True, postgresql_where=text("serving")),
        {"schema": "common"},
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    slot: Mapped[str]
    details: Mapped[dict[str, Any]]
    contest: Mapped[dict[str, Any] | None]
    serving: Mapped[bool] = mapped_column(server_default=false())
    replaced: Mapped[str | None] = mapped_column(ForeignKey("common.model_versions.id", ondelete="SET NULL"))
    """What a rollback returns to."""
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class Contest(Output):
    """A new model and the one that served, measured on the same held-out data."""

    metric: str
    higher_is_better: bool = True
    held_out: int
    new: float
    current: float

    def is_won(self) -> bool:
        return self.new > self.current if self.higher_is_better else self.new < self.current


class Version(Output):
    id: str = Field(description="Also the `model` in the replies that it makes")
    slot: str
    serving: bool
    contest: Contest | None
    details: dict[str, Any]
    created_at: datetime


def add_version(
    db: Session, slot: str, details: dict[str, Any], files: Mapping[str, bytes] | None = None
) -> VersionRow:
    version = VersionRow(id=f"{slot}-{secrets.token_hex(4)}", slot=slot, details=details)
    db.add(version)
    db.flush()
    for name, content in (files or {}).items():
        put_file(db, version.id, name, content)
    return version


def offer(
    db: Session, slot: str, details: dict[str, Any], files: Mapping[str, bytes], contest: Contest
) -> dict[str, Any]:
    """Keep a newly trained model, and serve it if it won. Returns what the training job reports."""
    version = add_version(db, slot, details, files)
    version.contest = contest.model_dump()
    if contest.is_won():
        serve(db, slot, version)
    return {"model": version.id, "promoted": contest.is_won(), **version.contest}


def serving(db: Session, slot: str) -> VersionRow | None:
    query = select(VersionRow).where(VersionRow.slot == slot, VersionRow.serving)
    return db.scalar(query.execution_options(populate_existing=True))


def find_version(db: Session, version_id: str, slot: str | None = None) -> VersionRow:
    if (version := db.get(VersionRow, version_id)) and slot in (None, version.slot):
        return version
    raise Problem(404, f'There is no {slot or "model"} "{version_id}"; `roamkin models list` shows them.')


def hold_slot(db: Session, slot: str) -> None:
    """No one else changes what serves until this transaction ends."""
    db.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"roamkin slot {slot}"))))


def serve(db: Session, slot: str, version: VersionRow | None, rollback: bool = False) -> JobRow | None:
    """Put a version, or with None the shipped model, in the slot. Returns the job that follows from that."""
    hold_slot(db, slot)
    if (current := serving(db, slot)) is version:
        return None
    db.execute(update(VersionRow).where(VersionRow.slot == slot, VersionRow.serving).values(serving=False))
    if version:
        version.serving = True
        if not rollback:
            _unlink(db, version)
            version.replaced = current.id if current else None
    db.flush()
    refresh = SLOTS[slot].refresh
    return ensure_job(db, refresh) if refresh else None


def _unlink(db: Session, version: VersionRow) -> None:
    """Take it out of the line of rollbacks, which must stay a line that ends at the shipped model."""
    db.execute(update(VersionRow).where(VersionRow.replaced == version.id).values(replaced=version.replaced))


def remove_version(db: Session, version: VersionRow) -> None:
    hold_slot(db, version.slot)
    if serving(db, version.slot) is version:
        raise Problem(409, f"{version.id} is serving. Roll back, or serve another, before deleting it.")
    if user := db.scalar(select(VersionRow.id).where(VersionRow.details["base"].astext == version.id)):
        raise Problem(409, f"{user} is built on {version.id}; delete that first.")
    _unlink(db, version)
    drop_files(db, version.id)
    db.delete(version)


class Served[Model]:
    """In a worker, the model that serves in a slot. Each call checks, so a change needs no restart."""

    def __init__(self, slot: str, load: Callable[[Version | None], Model]) -> None:
        self._slot, self._load = slot, load
        self._held: dict[str | None, Model] = {}
        self._loading = Lock()

    def __call__(self) -> Model:
        try:
            with transaction() as db:
                version = Version.model_validate(row) if (row := serving(db, self._slot)) else None
        except OperationalError:
            with self._loading:
                if not self._held:
                    raise
                return next(iter(self._held.values()))
        with self._loading:
            if (key := version.id if version else None) not in self._held:
                self._held.clear()  # First, so that two are never in memory at once.
                self._held[key] = self._load(version)
            return self._held[key]
