"""Services and workers as forks of one server, so that the libraries they all use load once."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import forkserver
from pathlib import Path

import psutil
from setproctitle import setproctitle

from .processes import TUNING

_LONGEST_TEMPORARY_FOLDER = 70
"""The server's socket lies there, and a socket's whole path has to fit in 107 bytes."""


def start_fork_server() -> None:
    """Its children get the environment as it is now. It loads while the caller goes on."""
    # No module is to come from the working folder, and a title must not overwrite the environment.
    os.environ.update({**TUNING, **os.environ, "PYTHONSAFEPATH": "1", "SPT_NOENV": "1"})
    if len(os.fsencode(tempfile.gettempdir())) > _LONGEST_TEMPORARY_FOLDER:
        tempfile.tempdir = "/tmp"
    forkserver.set_forkserver_preload([f"{__package__}.preloaded"])
    forkserver.ensure_running()


def stop_fork_server() -> None:
    """Once every other child has stopped. Left alone, it would outlive the launcher by a moment."""
    helpers = psutil.Process().children()
    for helper in helpers:
        with suppress(psutil.NoSuchProcess):
            helper.kill()
    psutil.wait_procs(helpers, 2)


class Fork:
    """A function running in a fork, with as much of Popen's interface as the supervisor needs."""

    def __init__(self, name: str, function: Callable[[], object], log: Path) -> None:
        context = multiprocessing.get_context("forkserver")
        self._process = context.Process(target=_run, args=(name, function, log))
        self._process.start()
        self.pid = self._process.pid or 0

    def poll(self) -> int | None:
        return self._process.exitcode


def _run(name: str, function: Callable[[], object], log: Path) -> None:
    os.setpgid(0, 0)
    os.chdir(log.parent)
    with log.open("ab") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    setproctitle(f"roamkin {name}")
    function()
