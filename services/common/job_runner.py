"""Runs a service's jobs so that each takes effect once, whatever dies meanwhile.

A worker holds a Postgres advisory lock on the connection that does the job's writes. If the worker or
the connection dies the lock goes with it, and the next sweep hands the job on from its checkpoint.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from celery import Celery, bootsteps
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from .broker import waiting_messages
from .database import engine, transaction
from .jobs import UNFINISHED, JobRow, State, announce, drop_abandoned_work, drop_work, lane_of
from .logs import begin_request, log
from .problems import Problem, Unavailable

SWEEP_SECONDS = 5
TURN_SECONDS = 4
MAX_ATTEMPTS = 5
"""Starts in a row that may end with no checkpoint before the job is given up."""


class Paused(Exception):
    """Raised in a job to free its worker. Unsaved work is dropped, and a later sweep resumes the job."""


class _TurnOver(Paused):
    """The job goes to the back of its queue at once."""


@dataclass
class Run:
    db: Session
    job: JobRow
    began: float = field(default_factory=time.monotonic)

    def hold(self) -> None:
        """Lock the job until the next commit, and stop here if it has been cancelled."""
        state = select(JobRow.state).where(JobRow.id == self.job.id).with_for_update()
        if self.db.scalar(state) == "cancelled":
            raise Paused  # No sweep comes back for it.

    def save(self, progress: float, checkpoint: dict[str, Any]) -> None:
        """Commit the writes made through `db`, together with the point to resume from."""
        self.hold()
        self.job.checkpoint, self.job.attempts = checkpoint, 0
        self._commit(progress)

    def report(self, progress: float) -> None:
        """Show progress that an interruption would lose."""
        self.hold()
        self._commit(progress)

    def _commit(self, progress: float) -> None:
        self.job.state, self.job.progress = "running", progress
        self.db.commit()

    def give_way(self) -> None:
        """After a save: let other jobs have the worker, if this one has had it for a while."""
        if time.monotonic() - self.began > TURN_SECONDS:
            raise _TurnOver

    def end(self, state: State, result: dict[str, Any] | None = None, error: str | None = None) -> None:
        job = self.job
        job.state, job.result, job.error, job.finished_at = state, result, error, func.now()
        drop_work(self.db, job)
        if state == "done":
            job.progress = 1
        self.db.commit()


Handler = Callable[[Run], dict[str, Any]]


def run_job(job_id: str, handlers: Mapping[str, Handler]) -> bool:
    """True if the job only gave way, and wants another turn."""
    with engine().connect() as connection:
        connection.detach()  # Closing it must release the lock, which a pooled connection would keep.
        with Session(connection, expire_on_commit=False) as db:
            if not db.scalar(select(func.pg_try_advisory_lock(func.hashtextextended(job_id, 0)))):
                return False
            job = db.get(JobRow, job_id, with_for_update=True)
            if not job or job.state not in UNFINISHED:
                return False
            begin_request(job.request_id)
            return _attempt(Run(db, job), handlers[job.kind])


def _attempt(run: Run, handler: Handler) -> bool:
    if run.job.attempts >= MAX_ATTEMPTS:
        run.end(
            "failed", error=f"The job was interrupted {MAX_ATTEMPTS} times in a row; see the workers' logs."
        )
        return False
    run.job.state = "running"
    run.job.attempts += 1
    run.db.commit()
    try:
        run.end("done", result=handler(run))
    except Paused as pause:
        run.db.rollback()
        run.job.attempts = max(run.job.attempts - 1, 0)
        run.db.commit()
        return isinstance(pause, _TurnOver)
    except (Unavailable, OperationalError):
        log.warning("job interrupted; the next sweep resumes it", exc_info=True)
    except Exception as error:
        run.db.rollback()
        if not isinstance(error, Problem):
            log.exception("job failed")
        run.end(
            "failed",
            error=str(error) if isinstance(error, Problem) else "An unexpected error; see the workers' logs.",
        )
    return False


def _sweep(kinds: list[str], add_due_jobs: Callable[[Session], object] | None, last: str) -> None:
    """Queue each unfinished job that is not in its queue already, with `last` behind the others."""
    waiting = select(JobRow.kind, JobRow.id).where(JobRow.kind.in_(kinds), JobRow.state.in_(UNFINISHED))
    try:
        with transaction() as db:
            drop_abandoned_work(db)
            if add_due_jobs:
                add_due_jobs(db)
        with transaction() as db:
            jobs = db.execute(waiting.order_by(JobRow.id == last, JobRow.number)).all()
        queued = b"".join(map(waiting_messages, {_queue_of(kind) for kind, _ in jobs}))
        for kind, job_id in jobs:
            if job_id.encode() not in queued:
                announce(kind, job_id)
    except (Unavailable, OperationalError):
        log.warning("no sweep for jobs while Postgres or Redis is down")


def _queue_of(kind: str) -> str:
    return f"{kind.partition('.')[0]}.{lane_of(kind)}"


def serve_jobs(
    app: Celery,
    service: str,
    handlers: Mapping[str, Handler],
    add_due_jobs: Callable[[Session], object] | None = None,
) -> None:
    """Run a service's jobs. Their workers call `add_due_jobs` in a transaction before each sweep."""

    def sweep(last: str = "") -> None:
        if kinds := [kind for kind in handlers if _queue_of(kind) in app.amqp.queues.consume_from]:
            _sweep(kinds, add_due_jobs, last)

    @app.task(name=f"{service}.run_job", ignore_result=True)
    def run(job_id: str) -> None:
        if run_job(job_id, handlers):
            sweep(last=job_id)

    class Sweeper(bootsteps.StartStopStep):
        """Repeats the messages that Redis may have lost. The timer fires only between tasks."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None

        def start(self, parent: Any) -> None:
            self.timer = parent.timer.call_repeatedly(SWEEP_SECONDS, sweep)

        def stop(self, parent: Any) -> None:
            if self.timer:
                self.timer.cancel()

    app.steps["consumer"].add(Sweeper)
