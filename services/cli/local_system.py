"""The system on this machine, for the commands that need its database and not only its API."""

import fcntl
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..common.database import check_database, engine
from ..common.problems import Problem, Unavailable
from ..common.settings import settings
from .launcher.home import RUNNING, occupy
lazy from .launcher.servers import start_postgres
lazy from .launcher.supervisor import Supervisor

_WHERE_TO_LOOK = ("ROAMKIN_HOME", "ROAMKIN_URL", "ROAMKIN_API_KEY")


def is_occupied(home: Path) -> bool:
    """Whether a launcher is running from the data folder."""
    try:
        with (home / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError, NotADirectoryError:
        return False
    except BlockingIOError:
        return True
    return False


def has_own_postgres(home: Path) -> bool:
    return (home / "postgres" / "data").is_dir()


def is_another_database() -> bool:
    """Whether the settings name one that is not that of the system in the data folder."""
    home, named = settings().home, settings().database_url
    if named and is_occupied(home) and (home / RUNNING).exists():
        return bool(named != json.loads((home / RUNNING).read_bytes()).get("ROAMKIN_DATABASE_URL"))
    return bool(named) and has_own_postgres(home)


def adopt_launcher_settings() -> None:
    """Take the settings of a running `roamkin up`, wherever this shell has none of its own."""
    left = settings().home / RUNNING
    if left.exists() and is_occupied(left.parent):
        theirs = json.loads(left.read_bytes())
        if settings().database_url in (None, theirs.get("ROAMKIN_DATABASE_URL")):
            _adopt({name: value for name, value in theirs.items() if name not in _WHERE_TO_LOOK})


def _adopt(variables: Mapping[str, str]) -> None:
    os.environ.update({name: value for name, value in variables.items() if not os.environ.get(name)})
    settings.cache_clear()


def is_well_formed(url: str) -> bool:
    """In any other, a library may take a part of the password for the host or port, and quote it."""
    return bool(re.fullmatch(r"[\w+]+://([^@/?#]*@)?(\[[^]]*\]|[^@:/?#]*)(:\d+)?([/?][^@]*)?", url))


def cause_of(error: Exception) -> str:
    """The first line of what Postgres said, without the statement or the rows that it was given."""
    return " ".join(str(getattr(error, "orig", error)).strip().partition("\n")[0].split())


def reach_database() -> None:
    try:
        check_database()
    except (ArgumentError, ValueError, DBAPIError) as error:
        if isinstance(error, DBAPIError) and is_well_formed(settings().required("database_url")):
            raise Unavailable(f"Postgres cannot be reached: {cause_of(error)}.") from error
        raise Problem(
            500,
            "ROAMKIN_DATABASE_URL must look like postgresql://user:password@host/database, "
            "with the password percent-encoded.",
        ) from None


@contextmanager
def system_database(create: bool) -> Iterator[Engine]:
    """The database that the settings name, else the data folder's, which is started if need be."""
    if settings().url and not settings().database_url:
        raise Problem(
            409,
            "ROAMKIN_URL names a remote system, but this command works on the database itself. "
            "Run it on the server, or set ROAMKIN_DATABASE_URL.",
        )
    adopt_launcher_settings()
    with ExitStack() as cleanup:
        if settings().database_url:
            reach_database()
        else:
            cleanup.enter_context(_own_postgres(settings().home, create))
        cleanup.callback(engine().dispose)
        try:
            yield engine()
        except DBAPIError as error:
            raise Problem(500, f"Postgres refused, or was lost: {cause_of(error)}.") from error


@contextmanager
def _own_postgres(home: Path, create: bool) -> Iterator[None]:
    if is_occupied(home):
        raise Unavailable(f"{home} is in use by a start or another command. Try again when that is done.")
    if not create and not has_own_postgres(home):
        raise Problem(
            404,
            f"There is no database in {home}. Set ROAMKIN_HOME or ROAMKIN_DATABASE_URL as for `roamkin up`.",
        )
    with occupy(home):
        supervisor = Supervisor(home)
        supervisor.stop()  # What a killed launcher left.
        try:
            _adopt({"ROAMKIN_DATABASE_URL": start_postgres(home, supervisor)})
            supervisor.wait_for(reach_database)
            yield
        finally:
            supervisor.stop()
