"""The data folder."""

import fcntl
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...common.problems import Problem

RUNNING = "running.json"
"""The settings of the system that runs from the folder, for commands in another terminal."""


@contextmanager
def occupy(home: Path) -> Iterator[None]:
    """Make the folder private, and keep a second launcher out of it."""
    os.umask(0o077)
    home.mkdir(parents=True, exist_ok=True)
    if not any(home.iterdir()):
        home.chmod(0o700)
    with (home / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(409, f"Roamkin is already running from {home}.") from None
        yield


def write_json(path: Path, value: Any) -> None:
    """Replace a file whole, so that a crash leaves the old one or the new."""
    draft = path.with_suffix(".draft")
    with draft.open("w") as file:
        json.dump(value, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def secret(home: Path, name: str) -> str:
    path = home / "secrets.json"
    known: dict[str, str] = json.loads(path.read_bytes()) if path.exists() else {}
    if name not in known:
        known[name] = secrets.token_hex(32)
        write_json(path, known)
    return known[name]
