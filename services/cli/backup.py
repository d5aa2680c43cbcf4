"""`roamkin backup` and `roamkin restore`."""

import signal
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import urllib3
from rich.filesize import decimal
from typer import Argument, Option

from ..common.problems import Invalid, Problem, Unavailable
from ..common.settings import RESTORED_HEADS, settings
from .client import Client
from .terminal import messages, plain
lazy from ..common.restores import NOTICE_SECONDS
lazy from .backups import loading
lazy from .backups.archive import STANDARD_STREAM, Backup, read_backup, whole_file
lazy from .backups.dumping import back_up, recorded_settings
lazy from .launcher.preparation import choose_encoder
lazy from .local_system import is_another_database, system_database

RESTART_SECONDS = 300


def backup(
    file: Annotated[Path, Argument(help="The file to write, or - for standard output.", allow_dash=True)],
    replace: Annotated[bool, Option("--replace", help="Write over the file if it exists.")] = False,
) -> None:
    """Write all data and trained models to one file. The system can go on running."""
    _clean_up_on_sigterm()
    if (piped := file == STANDARD_STREAM) and sys.stdout.isatty():
        raise Invalid("Standard output is a terminal. Redirect it, and give `docker compose run` -T.")
    with (
        nullcontext(sys.stdout.buffer) if piped else whole_file(file, replace) as target,
        system_database(create=False) as engine,
        messages.status("Backing up"),
    ):
        back_up(engine, target)
    if not piped:
        messages.print(f"Wrote {file} ({decimal(file.stat().st_size)}). It holds personal data.")


def restore(
    file: Annotated[
        Path,
        Argument(help="A backup, or - for standard input.", allow_dash=True, exists=True, dir_okay=False),
    ],
    replace: Annotated[bool, Option("--replace", help="Discard the data that the system has now.")] = False,
    check: Annotated[bool, Option("--check", help="Only check that the file is whole.")] = False,
) -> None:
    """Bring back the data of a backup, all of it or none. A running system restarts."""
    _clean_up_on_sigterm()
    with read_backup(file) as saved:
        made = f"the backup of {saved.manifest.made_at:%Y-%m-%d %H:%M} UTC"
        if check:
            messages.print(f"The file is whole: {made}, from Roamkin {plain(saved.manifest.release)}.")
            return
        # A trial in a spare database must leave alone the heads of the system in the data folder.
        home = None if is_another_database() else settings().home
        with system_database(create=True) as engine, messages.status("Restoring"):
            running = loading.restore(engine, saved, home, replace)
    messages.print(f"Restored {made}. Users erased and keys revoked since then are back; remove them again.")
    _compare_settings(saved, home)
    if running:
        _await_restart()
    else:
        messages.print("Start the system to use it.")


def _clean_up_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def _compare_settings(saved: Backup, home: Path | None) -> None:
    for name, now in recorded_settings().items():
        if (then := saved.manifest.settings.get(name, now)) != now:
            was = ",".join(then) if isinstance(then, list) else then or "not set"
            messages.print(plain(f"For the backup ROAMKIN_{name.upper()} was {was}, and here it is not."))
    kept, named = settings().home / RESTORED_HEADS, settings().profiler_heads
    if saved.heads and not home:
        messages.print(
            f"Its profiler heads were left out, since {settings().home} belongs to another database. "
            "To get them, restore with another ROAMKIN_HOME."
        )
    elif named not in (None, kept) and not (named and named.is_file() and named.read_bytes() == saved.heads):
        messages.print("ROAMKIN_PROFILER_HEADS names other heads than the backup's. Unset it, and restart.")
    elif saved.heads and named in (None, kept):
        messages.print(
            f"Its profiler heads are in {kept}. A worker with another data folder, as in compose, "
            "needs a copy, named by ROAMKIN_PROFILER_HEADS."
        )


def _await_restart() -> None:
    choose_encoder()  # As at a start. The backup may have none, or one that this host has yet to fetch.
    try:
        url = Client.find().url
    except Problem:
        messages.print("The services and workers have exited, for their supervisor to start them again.")
        return
    deadline = time.monotonic() + RESTART_SECONDS
    with messages.status("Waiting for the services to restart"):
        while time.monotonic() < deadline:
            time.sleep(2 * NOTICE_SECONDS)
            with suppress(urllib3.exceptions.HTTPError):
                if urllib3.request("GET", f"{url}/readyz", timeout=10, retries=False).status == 200:
                    messages.print(f"Roamkin is ready at {url}")
                    return
    raise Unavailable("The data is restored, but the system is not ready yet. `roamkin doctor` says why.")
