"""Runs a service's jobs so that each takes effect once, whatever dies meanwhile.

A worker holds a Postgres advisory lock on the connection that does the job's writes. If the worker or
the connection dies the lock goes with it, and the next sweep hands the job on from its checkpoint.
"""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from celery import Celery, bootsteps
from sqlalchemy import func, select, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from .broker import Unanswered
from .database import engine
from .jobs import UNFINISHED, JobRow, State, drop_work, is_removal, queue_of
from .logs import begin_request, log
from .outages import is_outage
from .problems import Problem
from .pulse import pulse
from .sweeps import SWEEP_SECONDS, Sweep
from .workers import doing

TURN_SECONDS = 4
MAX_ATTEMPTS = 5
"""Starts in a row that may end with no checkpoint before the job is given up. Outages do not count."""
REMOVAL_PAUSE = timedelta(minutes=5)
"""A removal is never given up, but past its attempts it must leave the worker to others."""
_NOTICE_A_LOST_WORKER = {
    # By default Postgres keeps the connection of a host that vanished, and so its lock, for two hours.
    "tcp_keepalives_idle": "10s",
    "tcp_keepalives_interval": "5s",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "25s",
}
_excused: Counter[str] = Counter()
"""Starts that were no fault of their jobs, until Postgres can be told."""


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
        log.info("job ended", job=job.id, kind=job.kind, state=state)


Handler = Callable[[Run], dict[str, Any]]


def run_job(job_id: str, handlers: Mapping[str, Handler]) -> bool:
    """True if the job only gave way, and wants another turn."""
    try:
        with engine().connect() as connection:
            connection.detach()  # Closing it must release the lock, which a pooled connection would keep.
            with Session(connection, expire_on_commit=False) as db:
                job = _take(db, job_id)
                return bool(job and _attempt(Run(db, job), handlers[job.kind]))
    except Exception as error:
        if not is_outage(error):
            raise
        log.warning("job interrupted; a sweep resumes it", job=job_id, cause=str(error).partition("\n")[0])
        return False
    finally:
        _excuse_starts()


def is_held(db: Session, job_id: str) -> bool:
    """Whether a worker is at it. If not, none can start before the caller's transaction ends."""
    return not db.scalar(select(func.pg_try_advisory_xact_lock(func.hashtextextended(job_id, 0))))


def _take(db: Session, job_id: str) -> JobRow | None:
    db.execute(select(*(func.set_config(*setting, False) for setting in _NOTICE_A_LOST_WORKER.items())))
    if not db.scalar(select(func.pg_try_advisory_lock(func.hashtextextended(job_id, 0)))):
        return None
    job = db.get(JobRow, job_id, with_for_update=True)
    return job if job and job.state in UNFINISHED else None


def _attempt(run: Run, handler: Handler) -> bool:
    job, job_id, removal = run.job, run.job.id, is_removal(run.job.kind)
    begin_request(job.request_id or job_id)
    if job.attempts >= MAX_ATTEMPTS:
        if not removal:
            reason = f"The job was interrupted {MAX_ATTEMPTS} times in a row; see the workers' logs."
            run.end("failed", error=reason)
            return False
        job.retry_at = func.now() + REMOVAL_PAUSE
    job.state = "running"
    job.attempts += 1
    run.db.commit()
    try:
        result = handler(run)
        run.hold()
        run.end("done", result=result)
    except Paused as pause:
        _excused[job_id] += 1
        return isinstance(pause, _TurnOver)
    except Exception as error:
        if is_outage(error):
            _excused[job_id] += 1
            raise
        if removal or isinstance(error, Unanswered | OperationalError):
            log.exception("job failed; a sweep tries it again", job=job_id)
            return False
        run.db.rollback()
        if not isinstance(error, Problem):
            log.exception("job failed", job=job_id)
        reason = str(error) if isinstance(error, Problem) else "An unexpected error; see the workers' logs."
        with suppress(Paused):
            run.hold()
            run.end("failed", error=reason)
    return False


def _excuse_starts() -> None:
    for job_id, starts in list(_excused.items()):
        fewer = func.greatest(JobRow.attempts - starts, 0)
        with suppress(OperationalError):
            with engine().begin() as connection:
                connection.execute(update(JobRow).where(JobRow.id == job_id).values(attempts=fewer))
            del _excused[job_id]


def serve_jobs(
    app: Celery,
    service: str,
    handlers: Mapping[str, Handler],
    add_due_jobs: Callable[[Session], object] | None = None,
) -> None:
    """Run a service's jobs. Their workers call `add_due_jobs` in a transaction before each sweep."""
    sweeping = Sweep(add_due_jobs)

    def sweep(last: str = "") -> None:
        if kinds := [kind for kind in handlers if queue_of(kind) in app.amqp.queues.consume_from]:
            with pulse.busy():
                _excuse_starts()
                sweeping(kinds, last)

    @app.task(name=f"{service}.run_job")
    def run(job_id: str) -> None:
        with doing(f"{service}.run_job", job_id):
            gave_way = run_job(job_id, handlers)
        if gave_way:
            sweep(last=job_id)

    class Sweeper(bootsteps.StartStopStep):
        """The timer fires only between tasks."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None

        def start(self, parent: Any) -> None:
            self.timer = parent.timer.call_repeatedly(SWEEP_SECONDS, sweep)
            parent.call_soon(sweep)  # The worker or Redis has just started, so jobs may be waiting.

        def stop(self, parent: Any) -> None:
            if self.timer:
                self.timer.cancel()

    app.steps["consumer"].add(Sweeper)
