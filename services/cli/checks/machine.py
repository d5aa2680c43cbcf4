"""This machine: the settings, the data folder, disk and memory."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from rich.filesize import decimal

from ...common.settings import Settings, settings
from .findings import Finding, fault, ok, warning

FULL_DISK, LOW_DISK = 0.5e9, 5e9
NEEDED_MEMORY, LOW_MEMORY = 4e9, 0.3e9
_READ_ELSEWHERE = ("port", "starter", "publish", "main_host", "private_address")
"""By `roamkin up`, and by compose."""


def check_settings() -> Iterator[Finding]:
    """Only names are shown, since a value may be a secret."""
    known = [name.upper() for name in (*Settings.model_fields, *_READ_ELSEWHERE)]
    given = sorted(name.upper() for name, value in os.environ.items() if value)
    names = [name.removeprefix("ROAMKIN_") for name in given if name.startswith("ROAMKIN_")]
    for name in (unknown := [name for name in names if name not in known]):
        meant = get_close_matches(name, known, n=1)
        advice = f"Did you mean ROAMKIN_{meant[0]}?" if meant else "Unset it."
        yield warning("settings", f"ROAMKIN_{name} is not a setting, so it has no effect.", advice)
    if not unknown:
        yield ok("settings", "All are known and valid.")


def nearest_existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if os.access(folder, os.F_OK))


def check_folder() -> Iterator[Finding]:
    home = settings().home
    nearest = nearest_existing(home)
    if not nearest.is_dir():
        yield fault("data folder", f"{nearest} is not a folder.", "Set ROAMKIN_HOME to one.")
    elif not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        advice = "Run Roamkin as the folder's owner, or set ROAMKIN_HOME."
        yield fault("data folder", f"This user cannot write to {nearest}.", advice)
    elif nearest != home:
        yield ok("data folder", f"{home} will be made at the first start.")
    elif exposed := [
        path for path in _private_files(home) if path.stat().st_mode & home.stat().st_mode & 0o44
    ]:
        yield fault("data folder", f"Other users can read {exposed[0]}.", f"Run: chmod -R go= '{home}'")
    else:
        yield ok("data folder", str(home))


def _private_files(home: Path) -> list[Path]:
    names = ("secrets.json", "address.json", "running.json", "redis.conf")
    return [path for name in names if (path := home / name).exists()]


def check_disk() -> Iterator[Finding]:
    folder = nearest_existing(settings().home)
    free = shutil.disk_usage(folder).free
    detail = f"{decimal(free)} free at {folder}."
    if free < FULL_DISK:
        yield fault("disk", detail, "Free some space now: Postgres stops when the disk is full.")
    elif free < LOW_DISK:
        yield warning("disk", detail, "Free some space. A restore needs room for the database twice over.")
    else:
        yield ok("disk", detail)


def check_memory() -> Iterator[Finding]:
    counts = dict(re.findall(r"(\w+):\s+(\d+) kB", Path("/proc/meminfo").read_text()))
    total, free = (int(counts[name]) * 1024 for name in ("MemTotal", "MemAvailable"))
    with suppress(OSError, ValueError):  # A container may have a lower limit, which is otherwise "max".
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    detail = f"{decimal(min(free, total))} available of {decimal(total)}."
    if total < NEEDED_MEMORY or free < LOW_MEMORY:
        advice = "The whole system needs about 4 GB, and training more. With less, Linux kills workers."
        yield warning("memory", detail, advice)
    else:
        yield ok("memory", detail)
