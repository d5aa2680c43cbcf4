"""Reading the whole database at one moment, with pg_dump."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from psycopg2.extensions import make_dsn
from sqlalchemy import Connection, Engine, func, select

from ...common.migrations import MIGRATION_LOCK, SCHEMAS, stored_revisions
from ...common.problems import Problem
from ...common.settings import settings
from .archive import FORMAT, Manifest, write_backup
lazy from ..launcher.servers import programs

_LEFT_OUT = ("owner", "privileges", "comments", "tablespaces", "security-labels", "publications")
"""What ties a dump to one server."""
_RECORDED_SETTINGS = {"web_sources", "precision"}


def recorded_settings() -> dict[str, object]:
    return settings().model_dump(include=_RECORDED_SETTINGS)


def back_up(engine: Engine, file: IO[bytes], release: str | None = None) -> None:
    """Writers go on meanwhile. Only a migration or a restore waits."""
    heads = settings().profiler_heads
    with engine.begin() as connection:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        connection.execute(select(func.pg_advisory_xact_lock_shared(MIGRATION_LOCK)))
        if not (revisions := stored_revisions(connection)):
            raise Problem(404, "Roamkin has never run on this database, so there is nothing to back up.")
        manifest = Manifest(
            format=FORMAT,
            release=release or version("roamkin"),
            made_at=datetime.now(UTC),
            revisions=revisions,
            settings=recorded_settings(),
        )
        program = _pg_dump_for(major_version(connection))
        write_backup(file, manifest, _script(program, engine), heads.read_bytes() if heads else None)


def major_version(connection: Connection) -> int:
    return int(connection.exec_driver_sql("SHOW server_version_num").scalar_one()) // 10_000


def find_pg_dump(server: int) -> Path | None:
    """One that is as new as the server, since pg_dump refuses a later one."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_dump"), reverse=True)
    for program in filter(None, [settings().home / "programs/bin/pg_dump", shutil.which("pg_dump"), *debian]):
        with suppress(OSError):
            told = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
            if (major := re.search(r"\d+", told)) and int(major[0]) >= server:
                return Path(program)
    return None


def _pg_dump_for(server: int) -> Path:
    if not find_pg_dump(server) and find_spec("rattler"):
        (settings().home / "logs").mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(Problem):
            programs(settings().home)
    if program := find_pg_dump(server):
        return program
    raise Problem(
        500, f"A backup of this server needs pg_dump {server} or later; install postgresql-client-{server}."
    )


def _script(program: Path, engine: Engine) -> Iterator[bytes]:
    _, address = engine.dialect.create_connect_args(engine.url)
    # Any user of the machine can read a command line.
    public = {name: value for name, value in address.items() if "password" not in name}
    secret = {"PGPASSWORD": address["password"]} if "password" in address else {}
    command = [str(program), f"--dbname={make_dsn(**public)}", "--no-password", "--encoding=UTF8"]
    command += [*(f"--schema={name}" for name in SCHEMAS), *(f"--no-{part}" for part in _LEFT_OUT)]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(
            command, env=os.environ | secret, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as dump:
            while dump.stdout and (chunk := dump.stdout.read(2**20)):
                yield chunk
        if dump.returncode:
            errors.seek(0)
            cause = errors.readline().decode(errors="replace").strip() or f"status {dump.returncode}"
            raise Problem(500, f"No backup was made, since pg_dump failed ({cause}).")
