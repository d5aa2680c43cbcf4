"""Postgres and Redis, asked directly, so that they can be checked while the services are down."""

from collections.abc import Iterator

import redis
from sqlalchemy import Connection

from ...common.broker import check_redis
from ...common.database import engine
from ...common.migrations import EXTENSIONS, are_known, are_latest, stored_revisions
from ...common.problems import Problem, Unavailable
from ...common.settings import settings
from ..backups.dumping import find_pg_dump, major_version
from ..local_system import has_own_postgres, is_well_formed, reach_database
from .findings import Finding, fault, ok, warning

OLDEST_PGVECTOR = (0, 8)
OLDEST_REDIS = 7
_CONNECTIONS = "SELECT sum(numbackends), current_setting('max_connections')::int FROM pg_stat_database"
_AVAILABLE = "SELECT name, coalesce(installed_version, default_version) version FROM pg_available_extensions"


def check_postgres() -> Iterator[Finding]:
    if not settings().database_url:
        state = (
            "its files are in the data folder" if has_own_postgres(settings().home) else "it has no data yet"
        )
        yield ok("postgres", f"Roamkin runs its own; {state}.")
        return
    try:
        reach_database()
    except Problem as problem:
        advice = "Check that it runs (see its log), and that ROAMKIN_DATABASE_URL is right."
        yield fault("postgres", problem.detail, advice)
        return
    with engine().connect() as connection:
        yield from _server(connection)
        versions = {row.name: row.version for row in connection.exec_driver_sql(_AVAILABLE)}
        yield judge_pgvector(versions.get("vector"))
        for name in set(EXTENSIONS) - {"vector", *versions}:
            yield fault(name, "The server lacks this extension.", "Install Postgres's contrib package.")
        yield _migrations(connection)


def _server(connection: Connection) -> Iterator[Finding]:
    def setting(name: str) -> str:
        return str(connection.exec_driver_sql(f"SHOW {name}").scalar())

    major = major_version(connection)
    used, most = connection.exec_driver_sql(_CONNECTIONS).one()
    detail = f"Postgres {setting('server_version')}, with {used} of {most} connections in use."
    if setting("transaction_read_only") == "on":
        yield fault("postgres", f"{detail} It is read-only.", "Point ROAMKIN_DATABASE_URL at the primary.")
    elif used > 0.8 * most:
        yield warning("postgres", detail, "Raise max_connections, or run fewer processes.")
    else:
        yield ok("postgres", detail)
    if (encoding := setting("server_encoding")) != "UTF8":
        yield fault("postgres", f"The database's encoding is {encoding}.", "Create one with ENCODING 'UTF8'.")
    for name in ("fsync", "synchronous_commit"):
        if setting(name) == "off":
            yield warning(
                "postgres", f"{name} is off, so a crash can lose acknowledged writes.", "Turn it on."
            )
    if not find_pg_dump(major):
        advice = f"Install postgresql-client-{major}."
        yield warning("backups", f"There is no pg_dump {major} or later on this machine.", advice)


def judge_pgvector(version: str | None) -> Finding:
    if not version:
        return fault(
            "pgvector", "The server does not have it.", "Install pgvector 0.8 or later on the server."
        )
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        advice = "Install 0.8 or later, then run ALTER EXTENSION vector UPDATE."
        return fault("pgvector", f"Version {version} is too old.", advice)
    return ok("pgvector", f"Version {version}.")


def _migrations(connection: Connection) -> Finding:
    revisions = stored_revisions(connection)
    if are_latest(revisions):
        return ok("migrations", "The database is up to date.")
    if not are_known(revisions):
        advice = "Install that release again, or restore a backup from before the upgrade."
        return fault("migrations", "The database was written by a later release.", advice)
    detail = "The database is from an earlier release." if revisions else "The database is not set up yet."
    return fault("migrations", detail, "Start with `roamkin up`, or run `roamkin prepare`.")


def check_queue_server() -> Iterator[Finding]:
    if not (url := settings().redis_url):
        yield ok("redis", "Roamkin runs its own.")
        return
    try:
        check_redis(url)
        with redis.Redis.from_url(url, socket_timeout=2) as server:
            version = str(server.info("server")["redis_version"])
    except (Unavailable, redis.RedisError) as error:
        if is_well_formed(url):
            yield fault("redis", str(error), "Check that it runs, and that ROAMKIN_REDIS_URL is right.")
        else:
            advice = "Write it as redis://:password@host:6379/0, with the password percent-encoded."
            yield fault("redis", "ROAMKIN_REDIS_URL cannot be read.", advice)
    except Problem as problem:
        yield fault("redis", problem.detail, "Roamkin does not start with this Redis.")
    else:
        if int(version.partition(".")[0]) < OLDEST_REDIS:
            yield fault("redis", f"Version {version} is too old.", f"Use Redis {OLDEST_REDIS} or later.")
        else:
            yield ok("redis", f"Redis {version}, which saves nothing to disk.")
