"""Starts child processes, restarts those that die, and stops them all."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ...common.problems import Problem, Unavailable
from ..terminal import messages
from .forking import Fork
from .home import write_json

MAX_LOG_BYTES = 20 * 2**20
STEADY_SECONDS = 20
"""A child that lives this long is no longer failing to start."""


@dataclass
class Child:
    name: str
    run: Sequence[str | Path] | Callable[[], object]
    """A command, or a function to run in a fork."""
    clear_up: Callable[[], object] = lambda: None
    """Before each start, for what a killed run may have left."""
    stop_signal: int = signal.SIGTERM
    grace: float = 3
    """Seconds that it gets to stop. The longer, the later it is asked to."""

    process: subprocess.Popen[bytes] | Fork | None = None
    created: float = 0
    started: float = 0
    early_deaths: int = 0


class Supervisor:
    def __init__(self, home: Path) -> None:
        self._children: list[Child] = []
        self._home = home
        self._register = home / "processes.json"
        (home / "logs").mkdir(exist_ok=True)

    def log(self, name: str) -> Path:
        return self._home / "logs" / f"{name}.log"

    def start(self, child: Child) -> None:
        self._children.append(child)
        self._spawn(child)

    def _spawn(self, child: Child) -> None:
        child.clear_up()
        log = self.log(child.name)
        child.process = Fork(child.name, child.run, log) if callable(child.run) else _execute(child.run, log)
        child.started = time.monotonic()
        with suppress(psutil.NoSuchProcess):
            child.created = psutil.Process(child.process.pid).create_time()
        write_json(self._register, self._running())

    def _running(self) -> list[dict[str, str | float]]:
        return [
            {
                "name": child.name,
                "pid": child.process.pid,
                "created": child.created,
                "signal": child.stop_signal,
                "grace": child.grace,
            }
            for child in self._children
            if child.process
        ]

    def tend(self) -> None:
        """Restart the dead, more slowly if they keep dying, and keep logs from growing without end."""
        for child in self._children:
            age = time.monotonic() - child.started
            if child.process and (status := child.process.poll()) is not None:
                _kill_group(child.process.pid)
                if status:
                    messages.print(f"{child.name} stopped (status {status}); restarting it.")
                child.process = None
                child.early_deaths = child.early_deaths + 1 if age < STEADY_SECONDS else 0
            if not child.process and age >= min(child.early_deaths**2 / 2, 5):
                with suppress(
                    EOFError, OSError
                ):  # The fork server died, or the disk is full. Try again later.
                    self._spawn(child)
            log = self.log(child.name)
            if log.exists() and log.stat().st_size > MAX_LOG_BYTES:
                with suppress(OSError):
                    shutil.copyfile(log, log.with_suffix(".log.1"))
                os.truncate(log, 0)

    def wait_for(self, check: Callable[[], object], patience: float = 600) -> None:
        """Tend the children until `check` no longer raises Unavailable."""
        deadline = time.monotonic() + patience
        while True:
            try:
                check()
                return
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
            self.tend()
            for child in self._children:
                if child.early_deaths >= 4:
                    raise Problem(
                        500, f"{child.name} does not start; the cause is in {self.log(child.name)}."
                    )
            time.sleep(0.05)

    def stop(self) -> None:
        """Stop every registered child, including those left by a launcher that was killed."""
        entries = json.loads(self._register.read_bytes()) if self._register.exists() else []
        for grace in sorted({entry["grace"] for entry in entries}):
            asked = []
            for entry in entries:
                with suppress(psutil.Error):
                    process = psutil.Process(entry["pid"])
                    # After a reboot the number may be someone else's.
                    if entry["grace"] == grace and abs(process.create_time() - entry["created"]) < 2:
                        process.send_signal(entry["signal"])
                        asked.append(process)
            psutil.wait_procs(asked, grace)
            for process in asked:
                _kill_group(process.pid)
            psutil.wait_procs(asked, 2)
        self._register.unlink(missing_ok=True)


def _execute(command: Sequence[str | Path], log: Path) -> subprocess.Popen[bytes]:
    with log.open("ab") as output:
        # Ctrl-C reaches only the launcher, which stops things in order. In sessions of their own,
        # Linux's autogroups would give each child an equal share of the cores, whatever its niceness.
        return subprocess.Popen(
            command, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=0
        )


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
