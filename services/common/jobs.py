"""Long work as rows. The row is the truth; a message in Redis only says when to look at it."""

import uuid
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

from pydantic import Field, TypeAdapter
from sqlalchemy import BigInteger, ColumnElement, Identity, Index, Text, func, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from .broker import send
from .database import Table, transaction
from .logs import request_id
from .paging import Page, Paging, Serial
from .problems import Problem, Unavailable
from .schemas import Output

State = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
_NUMBER = TypeAdapter[int](Serial)


class JobRow(Table):
    __tablename__ = "jobs"
    __table_args__ = (Index("jobs_by_state", "state"), {"schema": "common"})

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: uuid.uuid4().hex)
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    kind: Mapped[str]
    state: Mapped[State] = mapped_column(Text, default="queued")
    progress: Mapped[float] = mapped_column(default=0.0)
    attempts: Mapped[int] = mapped_column(default=0)
    options: Mapped[dict[str, Any]]
    file: Mapped[bytes | None] = mapped_column(deferred=True)
    checkpoint: Mapped[dict[str, Any] | None]
    result: Mapped[dict[str, Any] | None]
    error: Mapped[str | None]
    owner: Mapped[str | None]
    """The users' source of the client that started it."""
    request_id: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())
    finished_at: Mapped[datetime | None]


class Job(Output):
    id: str
    kind: str
    state: State
    progress: float = Field(description="From 0 to 1")
    result: dict[str, Any] | None
    error: str | None
    created_at: datetime
    finished_at: datetime | None


class Jobs(Page[Job]):
    pass


def add_job(db: Session, kind: str, options: dict[str, Any], **columns: Any) -> JobRow:
    """Record a job that exists only if the caller's transaction commits. A sweep finds it."""
    job = JobRow(kind=kind, options=options, request_id=request_id(), **columns)
    db.add(job)
    db.flush()
    return job


def cancel_jobs(db: Session, *which: ColumnElement[bool]) -> int:
    """Cancel unfinished jobs. One that is running stops at its next checkpoint, without saving it."""
    cancelling = update(JobRow).where(JobRow.state.in_(UNFINISHED), *which)
    ended = cancelling.values(state="cancelled", finished_at=func.now(), file=None, checkpoint=None)
    return len(db.scalars(ended.returning(JobRow.id)).all())


def start_job(kind: str, options: dict[str, Any], file: bytes | None = None, owner: str | None = None) -> Job:
    """Record a job of a kind such as `places.import`, then tell that service's workers."""
    with transaction() as db:
        job = Job.model_validate(add_job(db, kind, options, file=file, owner=owner))
    with suppress(Unavailable):  # The workers' sweep finds it when Redis is back.
        announce(kind, job.id)
    return job


def announce(kind: str, job_id: str) -> None:
    send(f"{kind.partition('.')[0]}.run_job", job_id)


def find_job(job_id: str, owner: str | None = None) -> Job:
    with transaction() as db:
        if (row := db.get(JobRow, job_id)) and owner in (None, row.owner):
            return Job.model_validate(row)
    raise Problem(404, f'There is no job "{job_id}".')


def newest_jobs(paging: Paging) -> Jobs:
    query = select(JobRow).order_by(JobRow.number.desc()).limit(paging.limit + 1)
    if (before := paging.position(_NUMBER)) is not None:
        query = query.where(JobRow.number < before)
    with transaction() as db:
        rows, cursor = paging.cut(db.scalars(query).all(), lambda row: row.number)
        return Jobs(items=[Job.model_validate(row) for row in rows], next=cursor)
