"""Everything that a database holds, and spare databases on the stack's server."""

import uuid
from contextlib import contextmanager

from roamkin.common.database import connect
from roamkin.common.migrations import SCHEMAS
from sqlalchemy import inspect


def rows_in(connection):
    """Each table's rows, as dicts of JSON values, in a fixed order."""
    names = [f"{schema}.{name}" for schema in SCHEMAS for name in inspect(connection).get_table_names(schema)]
    query = "SELECT to_jsonb(one) FROM {} one ORDER BY one::text"
    return {name: connection.exec_driver_sql(query.format(name)).scalars().all() for name in names}


def all_rows(database):
    with database.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
        return rows_in(connection)


@contextmanager
def spare_database(database):
    name = f"spare_{uuid.uuid4().hex}"
    with database.connect().execution_options(isolation_level="AUTOCOMMIT") as server:
        server.exec_driver_sql(f"CREATE DATABASE {name}")
        spare = connect(database.url.set(database=name))
        try:
            yield spare
        finally:
            spare.dispose()
            server.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def address(database):
    return database.url.set(drivername="postgresql").render_as_string(hide_password=False)
