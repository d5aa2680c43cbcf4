import roamkin.gateway.app
import roamkin.nlp.app
import roamkin.places.app
import roamkin.profiler.app  # noqa: F401
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from roamkin.common.database import Table, connect
from roamkin.common.migrations import migrate


def test_the_migrations_build_the_tables_that_the_code_declares(database):
    options = {"include_schemas": True, "include_name": lambda name, *_: name != "alembic_version"}
    with database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), Table.metadata) == []


FIRST_RELEASE = {"common": "0001", "gateway": "0001", "profiler": "base", "places": "0003", "nlp": "0001"}
ITS_ROWS = """
INSERT INTO places.places (id, source, name, type, attributes, name_key, factors, concepts, factors_model,
    meaning, meaning_model)
    VALUES ('s:1', 's', 'Inn', 'hotel', '{}', 'inn', '[1,0,0,0,0,0,0]', '{}', 'm', '[1,0]', 'm');
INSERT INTO places.users (id) VALUES ('s:u');
INSERT INTO places.ratings (user_id, place_id, rating) VALUES ('s:u', 's:1', 4);
INSERT INTO places.fits VALUES ('blend', '{"same_city": 0.5}'), ('shrinkage/s', '{"place": 3}');
INSERT INTO nlp.reviews (id, source, place, text, stars)
    VALUES ('s:r', 's', 's:1', 'Good', 4), ('s:q', 's', 's:1', 'Bad', 1);
"""


def test_what_the_first_release_stored_migrates_whole(database, monkeypatch):
    def rows(query):
        with old.connect() as connection:
            return [dict(row) for row in connection.exec_driver_sql(query).mappings()]

    with database.connect().execution_options(isolation_level="AUTOCOMMIT") as server:
        server.exec_driver_sql("DROP DATABASE IF EXISTS released")
        server.exec_driver_sql("CREATE DATABASE released")
    old, upgrade = connect(database.url.set(database="released")), command.upgrade
    with monkeypatch.context() as patch:
        patch.setattr(
            command, "upgrade", lambda config, _: upgrade(config, FIRST_RELEASE[config.attributes["schema"]])
        )
        migrate(old)
    with old.begin() as connection:
        connection.exec_driver_sql(ITS_ROWS)
    queries = [
        f"SELECT * FROM {table} ORDER BY 1" for table in ("places.places", "places.ratings", "nlp.reviews")
    ]
    before = list(map(rows, queries))
    migrate(old)
    for query, earlier in zip(queries, before, strict=True):
        assert [{name: row[name] for name in earlier[0]} for row in rows(query)] == earlier
    assert rows("SELECT name FROM places.fits") == [{"name": "shrinkage/s"}]
    assert rows("SELECT slot, serving, details FROM common.model_versions") == [
        {"slot": "blend", "serving": True, "details": {"weights": {"same_city": 0.5}}}
    ]
    old.dispose()
