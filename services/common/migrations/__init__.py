"""Brings each schema up to date from its owner's own Alembic history."""

from collections.abc import Mapping
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, func, select, text
from sqlalchemy.schema import CreateSchema

from ..problems import Problem

HERE = Path(__file__).parent
SCHEMAS = ("common", "gateway", "profiler", "places", "nlp")
EXTENSIONS = ("vector", "pg_trgm")
"""Named here and not in a migration, since a backup holds no extension and a restore needs them first."""
MIGRATION_LOCK = func.hashtext("roamkin migrations")


def _config(schema: str, connection: Connection | None = None) -> Config:
    versions = HERE.parents[1] / schema / "migrations" / "versions"
    config = Config(attributes={"connection": connection, "schema": schema})
    config.set_main_option("path_separator", "newline")
    config.set_main_option("script_location", str(HERE).replace("%", "%%"))
    config.set_main_option("version_locations", str(versions).replace("%", "%%"))
    return config


def _history(schema: str) -> list[str]:
    """The schema's revisions, newest first."""
    scripts = ScriptDirectory.from_config(_config(schema)).walk_revisions()
    return [script.revision for script in scripts]


def stored_revisions(connection: Connection) -> dict[str, str]:
    """Empty for a database that Roamkin has never started on."""
    contexts = {
        schema: MigrationContext.configure(connection, opts={"version_table_schema": schema})
        for schema in SCHEMAS
    }
    return {schema: at for schema, context in contexts.items() if (at := context.get_current_revision())}


def are_latest(revisions: Mapping[str, str]) -> bool:
    return revisions == {schema: _history(schema)[0] for schema in SCHEMAS}


def are_known(revisions: Mapping[str, str]) -> bool:
    """False for those of a later release."""
    return all(schema in SCHEMAS and at in _history(schema) for schema, at in revisions.items())


def add_extensions(connection: Connection) -> None:
    for name in EXTENSIONS:
        connection.execute(text(f"CREATE EXTENSION IF NOT EXISTS {name}"))


def upgrade(connection: Connection) -> None:
    """Upgrade everything in the caller's transaction."""
    connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    if not are_known(stored_revisions(connection)):
        raise Problem(
            409,
            "The database was written by a later release of Roamkin. Install that release again, "
            "or go back with `roamkin restore` and a backup from before the upgrade.",
        )
    add_extensions(connection)
    for schema in SCHEMAS:
        connection.execute(CreateSchema(schema, if_not_exists=True))
        command.upgrade(_config(schema, connection), "head")


def migrate(engine: Engine) -> None:
    """It is one transaction, so an interrupted start leaves nothing half done."""
    with engine.begin() as connection:
        upgrade(connection)
