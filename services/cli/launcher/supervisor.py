"""Starts child processes, restarts those that die, and stops them all."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from ...common.problems import Problem, Unavailable
from ..terminal import messages
from .home import write_json

MAX_LOG_BYTES = 20 * 2**20
STEADY_SECONDS = 20
"""A child that lives this long is no longer failing to start."""


@dataclass
class Child:
    name: str
    command: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict)
    sockets: Sequence[int] = ()
    stop_signal: int = signal.SIGTERM
    grace: float = 3
    """Seconds that it gets to stop. The longer, the later it is asked to."""

    process: subprocess.Popen[bytes] | None = None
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
        with self.log(child.name).open("ab") as log:
            child.process = subprocess.Popen(
                child.command,
                cwd=self.log(child.name).parent,  # Holds nothing that Python could import.
                env={**os.environ, **child.environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=child.sockets,
                # Ctrl-C reaches only the launcher, which stops things in order. In sessions of their own,
                # Linux's autogroups would give each child an equal share of the cores, whatever its niceness.
                process_group=0,
            )
        child.started = time.monotonic()
        write_json(self._register, self._running())

    def _running(self) -> list[dict[str, str | float]]:
        return [
            {
                "name": child.name,
                "pid": child.process.pid,
                "created": psutil.Process(child.process.pid).create_time(),
                "signal": child.stop_signal,
                "grace": child.grace,
            }
            for child in self._children
            if child.process and child.process.returncode is None
        ]

    def tend(self) -> None:
        """Restart the dead, more slowly if they keep dying, and keep logs from growing without end."""
        for child in self._children:
            age = time.monotonic() - child.started
            if child.process and child.process.poll() is not None:
                _kill_group(child.process.pid)
                messages.print(f"{child.name} stopped (status {child.process.returncode}); restarting it.")
                child.process = None
                child.early_deaths = child.early_deaths + 1 if age < STEADY_SECONDS else 0
            if not child.process and age >= min(child.early_deaths**2 / 2, 10):
                self._spawn(child)
            log = self.log(child.name)
            if log.exists() and log.stat().st_size > MAX_LOG_BYTES:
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
            time.sleep(0.1)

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


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
