"""Long work as rows. The row is the truth; a message in Redis only says when to look at it."""

import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import BigInteger, ColumnElement, Identity, Index, Text, delete, func, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from .broker import Lane, send
from .database import Table, after_commit, transaction
from .logs import request_id
from .paging import Page, Paging
from .problems import Problem, Unavailable
from .schemas import Output
from .stored_files import FilePartRow, drop_files

State = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
RESUMABLE_FOR = timedelta(days=7)


class JobRow(Table):
    __tablename__ = "jobs"
    __table_args__ = (Index("jobs_by_state", "state"), {"schema": "common"})

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: uuid.uuid4().hex)
    number: Mapped[int] = mapped_column(BigInteger, Identity(), unique=True)
    kind: Mapped[str]
    state: Mapped[State] = mapped_column(Text, default="queued")
    progress: Mapped[float] = mapped_column(default=0.0)
    attempts: Mapped[int] = mapped_column(default=0)
    """Starts since its last checkpoint, apart from those that it paused or an outage ended."""
    retry_at: Mapped[datetime | None]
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
    request_id: str | None = Field(description="Of the request that led to it, as the logs have it")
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


def ensure_job(db: Session, kind: str) -> JobRow:
    """The job that works off a backlog, new if none is under way. It cannot end before the caller commits."""
    under_way = (
        select(JobRow).where(JobRow.kind == kind, JobRow.state.in_(UNFINISHED)).order_by(JobRow.number)
    )
    return db.scalar(under_way.limit(1).with_for_update()) or add_job(db, kind, {})


def lane_of(kind: str) -> Lane:
    return "training" if kind.partition(".")[2].startswith("train_") else "batch"


def queue_of(kind: str) -> str:
    return f"{kind.partition('.')[0]}.{lane_of(kind)}"


def is_removal(kind: str) -> bool:
    """Stopped half way, one would leave a service holding what another has forgotten. So it never is."""
    return kind.partition(".")[2].startswith(("remove", "erase"))


def cancel_jobs(db: Session, *which: ColumnElement[bool]) -> int:
    """Cancel unfinished jobs. One that is running stops at its next checkpoint, without saving it."""
    cancelling = update(JobRow).where(JobRow.state.in_(UNFINISHED), *which)
    ended = db.scalars(cancelling.values(state="cancelled", finished_at=func.now()).returning(JobRow)).all()
    for job in ended:
        if lane_of(job.kind) != "training":
            drop_work(db, job)
    return len(ended)


def drop_work(db: Session, job: JobRow) -> None:
    """Delete what a job needed only in order to run."""
    job.file = job.checkpoint = None
    drop_files(db, job.id)


def drop_abandoned_work(db: Session) -> None:
    old = (JobRow.state == "cancelled", JobRow.finished_at < func.now() - RESUMABLE_FOR)
    db.execute(delete(FilePartRow).where(FilePartRow.owner.in_(select(JobRow.id).where(*old))))
    db.execute(update(JobRow).where(*old, JobRow.file.is_not(None)).values(file=None, checkpoint=None))


def can_cancel(kind: str) -> bool:
    return not is_removal(kind)


def cancel_job(job_id: str) -> Job:
    if not can_cancel(find_job(job_id).kind):
        raise Problem(409, "A removal cannot be cancelled.")
    with transaction() as db:
        cancel_jobs(db, JobRow.id == job_id)
    if (job := find_job(job_id)).state != "cancelled":
        raise Problem(409, f"The job has already ended as {job.state}.")
    return job


def resume_job(job_id: str) -> Job:
    recent = (JobRow.state == "cancelled", JobRow.finished_at > func.now() - RESUMABLE_FOR)
    resuming = (
        update(JobRow)
        .where(JobRow.id == job_id, *recent)
        .values(state="queued", finished_at=None, attempts=0)
    )
    is_training = lane_of(find_job(job_id).kind) == "training"
    with transaction() as db:
        if not is_training or not (row := db.scalar(resuming.returning(JobRow))):
            raise Problem(
                409, f"Only training can be resumed, within {RESUMABLE_FOR.days} days of being cancelled."
            )
        job = Job.model_validate(row)
    wake(job)
    return job


def start_job(kind: str, options: dict[str, Any], file: bytes | None = None, owner: str | None = None) -> Job:
    """Record a job of a kind such as `places.import`, then tell that service's workers."""
    with transaction() as db:
        job = Job.model_validate(add_job(db, kind, options, file=file, owner=owner))
    wake(job)
    return job


def wake(job: Job | JobRow | None) -> None:
    """After the commit that recorded a job, spare it the wait for a sweep."""
    if job and job.state == "queued":
        after_commit(partial(announce, job.kind, job.id))


def announce(kind: str, job_id: str) -> None:
    with suppress(Unavailable):  # A sweep finds it when Redis is back.
        send(f"{kind.partition('.')[0]}.run_job", queue_of(kind), job_id, task_id=job_id)


def find_job(job_id: str, owner: str | None = None) -> Job:
    with transaction() as db:
        if (row := db.get(JobRow, job_id)) and owner in (None, row.owner):
            return Job.model_validate(row)
    raise Problem(404, f'There is no job "{job_id}".')


def newest_jobs(paging: Paging) -> Jobs:
    with transaction() as db:
        rows, cursor = paging.newest(db, select(JobRow), JobRow.number)
        return Jobs(items=[Job.model_validate(row) for row in rows], next=cursor)
