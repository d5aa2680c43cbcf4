import roamkin.gateway.app
import roamkin.nlp.app
import roamkin.places.app
import roamkin.profiler.app  # noqa: F401
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from roamkin.common.database import Table


def test_the_migrations_build_the_tables_that_the_code_declares(database):
    options = {"include_schemas": True, "include_name": lambda name, *_: name != "alembic_version"}
    with database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), Table.metadata) == []
