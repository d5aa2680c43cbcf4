"""Brings each schema up to date from its owner's own Alembic history."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Engine, func, select, text
from sqlalchemy.schema import CreateSchema

HERE = Path(__file__).parent
SCHEMAS = ("common", "gateway", "profiler", "places", "nlp")


def migrate(engine: Engine) -> None:
    """Upgrade everything in one transaction, so an interrupted start leaves nothing half done."""
    with engine.begin() as connection:
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtext("roamkin migrations"))))
        connection.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
        for schema in SCHEMAS:
            connection.execute(CreateSchema(schema, if_not_exists=True))
            versions = HERE.parents[1] / schema / "migrations" / "versions"
            if versions.is_dir():
                config = Config(attributes={"connection": connection, "schema": schema})
                config.set_main_option("path_separator", "newline")
                config.set_main_option("script_location", str(HERE).replace("%", "%%"))
                config.set_main_option("version_locations", str(versions).replace("%", "%%"))
                command.upgrade(config, "head")
