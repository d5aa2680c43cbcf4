"""Putting a backup in the place of what a database holds.

Dropping the old rows, loading the new and migrating them are one transaction. psql and pg_restore cannot
share theirs with Alembic, so pg_dump's script runs on our own connection.
"""

from pathlib import Path
from typing import IO, Any

import psycopg2
from sqlalchemy import Connection, Engine, delete, exists, func, insert, inspect, select, table
from sqlalchemy.exc import DBAPIError

from ...common.migrations import (
    MIGRATION_LOCK,
    SCHEMAS,
    add_extensions,
    are_latest,
    stored_revisions,
    upgrade,
)
from ...common.problems import Problem
from ...common.restores import shut_out_services, stamp_anew
from ...common.settings import RESTORED_HEADS
from ...gateway.keys import LAUNCHER_KEY_NAME, KeyRow
from ..local_system import cause_of
from .archive import Backup, whole_file

_SKIPPED = (b"\\restrict ", b"\\unrestrict ", b"SET transaction_timeout ")
"""Two commands for psql, and a setting that Postgres lacks before 17."""
_OF_A_LAUNCHER = KeyRow.name.startswith(LAUNCHER_KEY_NAME)


def restore(engine: Engine, backup: Backup, home: Path | None, replace: bool) -> bool:
    """Returns whether services were running. They restart."""
    with engine.connect() as connection:
        connection.detach()  # Closing it must release its locks.
        with connection.begin():
            connection.exec_driver_sql("SET statement_timeout = 0")
            connection.execute(select(func.pg_advisory_lock(MIGRATION_LOCK)))
            if not replace and _holds_rows(connection):
                raise Problem(
                    409,
                    "This system holds data, and a restore would replace all of it. Nothing was changed. "
                    "To go ahead pass --replace, perhaps after a `roamkin backup` of what is there.",
                )
        running = shut_out_services(connection)
        try:
            with connection.begin():
                _swap(connection, backup.script)
        except (DBAPIError, psycopg2.Error) as error:
            cause = cause_of(error)
            raise Problem(500, f"Postgres did not take the backup ({cause}). Nothing was changed.") from error
        if home:
            _place_heads(home / RESTORED_HEADS, backup.heads)
    return running


def _tables(connection: Connection) -> list[tuple[str, str]]:
    names = inspect(connection).get_table_names
    return [(schema, name) for schema in SCHEMAS for name in names(schema) if name != "alembic_version"]


def _holds_rows(connection: Connection) -> bool:
    tables = (table(name, schema=schema) for schema, name in _tables(connection))
    return any(connection.scalar(select(exists().select_from(one))) for one in tables)


def _swap(connection: Connection, script: IO[bytes]) -> None:
    keys = _launcher_keys(connection)
    connection.exec_driver_sql("SET LOCAL lock_timeout = '60s'")
    connection.exec_driver_sql(f"DROP SCHEMA IF EXISTS {', '.join(SCHEMAS)} CASCADE")
    add_extensions(connection)
    run_script(connection, script)
    upgrade(connection)
    connection.execute(delete(KeyRow).where(_OF_A_LAUNCHER))
    if keys:
        connection.execute(insert(KeyRow), keys)
    stamp_anew(connection)
    quoted = connection.dialect.identifier_preparer.quote
    for schema, name in _tables(connection):  # Or the first queries would be planned as for empty tables.
        connection.exec_driver_sql(f"ANALYZE {schema}.{quoted(name)}")


def _launcher_keys(connection: Connection) -> list[dict[str, Any]]:
    """They belong to a data folder and not to the data, so this system keeps its own."""
    if not are_latest(stored_revisions(connection)):
        return []  # It has not started under this release, and gets a new key when it does.
    return [row._asdict() for row in connection.execute(select(KeyRow).where(_OF_A_LAUNCHER))]


def run_script(connection: Connection, script: IO[bytes]) -> None:
    cursor: Any = connection.connection.cursor()
    statements: list[bytes] = []
    for line in script:
        if line.startswith(b"COPY ") and line.endswith(b" FROM stdin;\n"):
            cursor.execute(b"".join([*statements, b"SELECT"]))  # Comments alone would be an error.
            cursor.copy_expert(line.decode(), _Rows(script))
            statements.clear()
        elif not line.startswith(_SKIPPED):
            statements.append(line)
    cursor.execute(b"".join([*statements, b"RESET search_path"]))


class _Rows:
    """One table's lines of the script, as a file."""

    def __init__(self, script: IO[bytes]) -> None:
        self._script = script

    def read(self, _size: int) -> bytes:
        return b"" if (line := self._script.readline()) == b"\\.\n" else line

    readline = read


def _place_heads(path: Path, heads: bytes | None) -> None:
    if heads:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with whole_file(path, replace=True) as file:
            file.write(heads)
    else:
        path.unlink(missing_ok=True)
