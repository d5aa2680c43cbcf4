"""How a restore and a running system keep out of each other's way, on whatever hosts it runs.

Each connection of a service or worker holds a share of one advisory lock. A restore closes those
connections and takes the lock whole, and it leaves a new stamp on the database. A process that connects
and finds another stamp than before exits, and is started again with nothing of the old data in memory.
"""

import os
import threading
import time
import uuid
from contextlib import suppress
from functools import cache
from typing import Any

import psycopg2
from psycopg2.errors import LockNotAvailable
from sqlalchemy import Connection, event
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from .database import engine
from .logs import log
from .settings import settings

NOTICE_SECONDS = 0.5
"""How soon an idle process notices a restore."""
_LOCK = 0x526F616D
_CLOSE_SHARERS = f"""
    SELECT count(pg_terminate_backend(pid)) FROM pg_locks
    WHERE locktype = 'advisory' AND (classid, objid, objsubid) = (0, {_LOCK}, 1) AND mode = 'ShareLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


@cache
def follow_restores() -> None:
    """For the processes of services and workers, before their first connection."""
    stamps: set[str | None] = set()

    def admit(connection: Any, *_: Any) -> None:
        stamp = _share_lock(connection)
        if not stamps:
            threading.Thread(target=_stay_connected, name="restores", daemon=True).start()
        stamps.add(stamp)
        if len(stamps) > 1:
            log.warning("a backup has been restored; exiting, to be started afresh")
            os._exit(os.EX_TEMPFAIL)

    if settings().database_url:
        event.listen(engine(), "connect", admit)


def _share_lock(connection: Any) -> str | None:
    """Returns the stamp. It is read in a second statement, whose snapshot is younger than the lock."""
    with connection, connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_try_advisory_lock_shared({_LOCK})")
        if cursor.fetchone()[0]:
            cursor.execute("SELECT obj_description(to_regnamespace('common'), 'pg_namespace')")
            stamp: str | None = cursor.fetchone()[0]
            return stamp
    connection.close()
    raise psycopg2.OperationalError("a backup is being restored")


def _stay_connected() -> None:
    """Taking an open connection from the pool sends nothing to Postgres."""
    while True:
        time.sleep(NOTICE_SECONDS)
        with suppress(SQLAlchemyError):
            engine().connect().close()


def shut_out_services(connection: Connection) -> bool:
    """Until this connection closes they answer 503. Returns whether any was running."""
    running = False
    while True:
        try:
            with connection.begin():
                connection.exec_driver_sql("SET LOCAL lock_timeout = '300ms'")
                running |= bool(connection.exec_driver_sql(_CLOSE_SHARERS).scalar())
                connection.exec_driver_sql(f"SELECT pg_advisory_lock({_LOCK})")
            return running
        except OperationalError as error:  # One of them may connect again before the lock is asked for.
            if not isinstance(error.orig, LockNotAvailable):
                raise


def stamp_anew(connection: Connection) -> None:
    connection.exec_driver_sql(f"COMMENT ON SCHEMA common IS 'restore {uuid.uuid4()}'")
