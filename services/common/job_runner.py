"""Runs a service's jobs so that each takes effect once, whatever dies meanwhile.

A worker holds a Postgres advisory lock on the connection that does the job's writes. If the worker or
the connection dies the lock goes with it, and the next sweep hands the job on from its checkpoint.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from celery import Celery, bootsteps
from redis import RedisError
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from .broker import celery_app
from .database import engine, transaction
from .jobs import UNFINISHED, JobRow, State, announce
from .logs import begin_request, log
from .problems import Problem, Unavailable

SWEEP_SECONDS = 5
MAX_ATTEMPTS = 5
"""Starts in a row that may end with no checkpoint before the job is given up."""


class Paused(Exception):
    """Raised in a job to free its worker. Unsaved work is dropped, and a later sweep resumes the job."""


@dataclass
class Run:
    db: Session
    job: JobRow

    def save(self, progress: float, checkpoint: dict[str, Any]) -> None:
        """Commit the writes made through `db`, together with the point to resume from."""
        state = select(JobRow.state).where(JobRow.id == self.job.id).with_for_update()
        if self.db.scalar(state) == "cancelled":
            raise Paused  # No sweep comes back for it.
        self.job.progress, self.job.checkpoint, self.job.attempts = progress, checkpoint, 0
        self.db.commit()

    def end(self, state: State, result: dict[str, Any] | None = None, error: str | None = None) -> None:
        job = self.job
        job.state, job.result, job.error, job.finished_at = state, result, error, func.now()
        job.file = job.checkpoint = None
        if state == "done":
            job.progress = 1
        self.db.commit()


Handler = Callable[[Run], dict[str, Any]]


def run_job(job_id: str, handlers: Mapping[str, Handler]) -> None:
    with engine().connect() as connection:
        connection.detach()  # Closing it must release the lock, which a pooled connection would keep.
        with Session(connection, expire_on_commit=False) as db:
            if not db.scalar(select(func.pg_try_advisory_lock(func.hashtextextended(job_id, 0)))):
                return
            job = db.get(JobRow, job_id, with_for_update=True)
            if job and job.state in UNFINISHED:
                begin_request(job.request_id)
                _attempt(Run(db, job), handlers[job.kind])


def _attempt(run: Run, handler: Handler) -> None:
    if run.job.attempts >= MAX_ATTEMPTS:
        run.end(
            "failed", error=f"The job was interrupted {MAX_ATTEMPTS} times in a row; see the workers' logs."
        )
        return
    run.job.state = "running"
    run.job.attempts += 1
    run.db.commit()
    try:
        run.end("done", result=handler(run))
    except Paused:
        run.db.rollback()
        run.job.attempts = max(run.job.attempts - 1, 0)
        run.db.commit()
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


def _sweep(service: str, kinds: list[str], add_due_jobs: Callable[[Session], object] | None) -> None:
    waiting = select(JobRow.kind, JobRow.id).where(JobRow.kind.in_(kinds), JobRow.state.in_(UNFINISHED))
    try:
        if add_due_jobs:
            with transaction() as db:
                add_due_jobs(db)
        # Repeats for jobs that pause would otherwise pile up in front of new work.
        if celery_app().backend.client.llen(f"{service}.batch"):  # type: ignore[attr-defined]
            return
        with transaction() as db:
            for kind, job_id in db.execute(waiting.order_by(JobRow.number)):
                announce(kind, job_id)
    except (Unavailable, OperationalError, RedisError):
        log.warning("no sweep for jobs while Postgres or Redis is down")


def serve_jobs(
    app: Celery,
    service: str,
    handlers: Mapping[str, Handler],
    add_due_jobs: Callable[[Session], object] | None = None,
) -> None:
    """Run a service's jobs. Every worker calls `add_due_jobs` in a transaction before each sweep."""

    @app.task(name=f"{service}.run_job", ignore_result=True)
    def run(job_id: str) -> None:
        run_job(job_id, handlers)

    class Sweeper(bootsteps.StartStopStep):
        """Repeats the messages that Redis may have lost. The timer fires only between tasks."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None

        def start(self, parent: Any) -> None:
            self.timer = parent.timer.call_repeatedly(
                SWEEP_SECONDS, _sweep, (service, list(handlers), add_due_jobs)
            )

        def stop(self, parent: Any) -> None:
            if self.timer:
                self.timer.cancel()

    app.steps["consumer"].add(Sweeper)
