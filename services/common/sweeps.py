"""What a worker does between jobs: repeat the messages that Redis may have lost, and tidy up."""

import time
from collections.abc import Callable

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from .broker import waiting_messages
from .database import transaction
from .jobs import UNFINISHED, JobRow, announce, drop_abandoned_work, queue_of
from .kept_replies import drop_expired_replies
from .logs import log
from .outages import is_outage
from .stored_files import drop_local_copies

SWEEP_SECONDS = 5
TIDY_SECONDS = 3600


class Sweep:
    def __init__(self, add_due_jobs: Callable[[Session], object] | None) -> None:
        self._add_due_jobs, self._tidy_at = add_due_jobs, 0.0

    def __call__(self, kinds: list[str], last: str) -> None:
        """Queue each unfinished job that is not in its queue already, with `last` behind the others."""
        for step in (self._add_jobs, lambda: _queue_jobs(kinds, last), self._tidy):
            try:
                step()
            except Exception as error:
                if is_outage(error):
                    log.warning("a step of the sweep waits for a part that is down")
                else:
                    log.exception("a step of the sweep failed")

    def _add_jobs(self) -> None:
        if self._add_due_jobs:
            with transaction() as db:
                self._add_due_jobs(db)

    def _tidy(self) -> None:
        if time.monotonic() >= self._tidy_at:
            with transaction() as db:
                drop_abandoned_work(db)
                drop_expired_replies(db)
                drop_local_copies(db)
            self._tidy_at = time.monotonic() + TIDY_SECONDS


def _queue_jobs(kinds: list[str], last: str) -> None:
    due = or_(JobRow.retry_at.is_(None), JobRow.retry_at <= func.now())
    waiting = select(JobRow.kind, JobRow.id).where(JobRow.kind.in_(kinds), JobRow.state.in_(UNFINISHED), due)
    with transaction() as db:
        jobs = db.execute(waiting.order_by(JobRow.id == last, JobRow.number)).all()
    queued = b"".join(map(waiting_messages, {queue_of(kind) for kind, _ in jobs}))
    for kind, job_id in jobs:
        if job_id.encode() not in queued:
            announce(kind, job_id)
