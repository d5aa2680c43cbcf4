"""How long work tells of its progress, and finds its way back after an interruption."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from .job_runner import Run
from .stored_files import get_file, put_file

REPORT_SECONDS = 1
SNAPSHOT_SECONDS = 10


class Progress(Protocol):
    def restore(self) -> bytes | None:
        """The last snapshot that was kept."""

    def report(self, share: float, snapshot: Callable[[], bytes]) -> None:
        """Called after every step. It takes a snapshot when it sees fit, and may raise to stop the work."""


class JobProgress:
    """A stage of a job that takes it from one figure of progress to another."""

    def __init__(self, run: Run, start: float, end: float) -> None:
        self._run, self._start, self._end = run, start, end
        self._next_report = 0.0
        self._next_snapshot = time.monotonic() + SNAPSHOT_SECONDS

    def restore(self) -> bytes | None:
        return get_file(self._run.db, self._run.job.id, "snapshot") or None

    def report(self, share: float, snapshot: Callable[[], bytes]) -> None:
        run, now = self._run, time.monotonic()
        progress = self._start + (self._end - self._start) * share
        if now >= self._next_snapshot:
            put_file(run.db, run.job.id, "snapshot", snapshot())
            run.save(progress, run.job.checkpoint or {})
            # However large they are, snapshots take a twentieth of the time at most.
            self._next_snapshot = now + max(SNAPSHOT_SECONDS, 20 * (time.monotonic() - now))
        elif now >= self._next_report:
            run.report(progress)
            self._next_report = now + REPORT_SECONDS


class FileProgress:
    """For a command that trains in its own process."""

    def __init__(self, snapshot: Path, show: Callable[[float], object]) -> None:
        self._file, self._show, self._saved = snapshot, show, time.monotonic()

    def restore(self) -> bytes | None:
        return self._file.read_bytes() if self._file.exists() else None

    def report(self, share: float, snapshot: Callable[[], bytes]) -> None:
        self._show(share)
        if time.monotonic() - self._saved > 6 * SNAPSHOT_SECONDS:
            draft = self._file.with_suffix(".draft")
            draft.write_bytes(snapshot())
            draft.replace(self._file)
            self._saved = time.monotonic()
