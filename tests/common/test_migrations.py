import json
from pathlib import Path

import pytest
import roamkin.gateway.app
import roamkin.nlp.app
import roamkin.places.app
import roamkin.profiler.app  # noqa: F401
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from roamkin.cli.backups.archive import read_backup
from roamkin.cli.backups.loading import run_script
from roamkin.common.database import Table
from roamkin.common.migrations import add_extensions, migrate
from roamkin.common.problems import Problem

from ..releases.filling import ODD_TEXT
from ..releases.small_system import small_system
from ..rows import all_rows, spare_database
from ..stack import Api, eventually

RELEASES = sorted((Path(__file__).parents[1] / "releases").glob("*.zip"))
DERIVED = {"places.places.has_twin", "places.tallies"}
"""Tables and columns that were only worked out from others, so that a migration may drop them."""


def differences_from_the_code(database):
    options = {"include_schemas": True, "include_name": lambda name, *_: name != "alembic_version"}
    with database.connect() as connection:
        return compare_metadata(MigrationContext.configure(connection, opts=options), Table.metadata)


def test_the_migrations_build_the_tables_that_the_code_declares(database):
    assert differences_from_the_code(database) == []


def test_each_release_has_its_backup():
    assert {"0.1.0", "0.2.0", "0.3.0"} <= {path.stem for path in RELEASES}


def values(rows, columns):
    return sorted(json.dumps([row[column] for column in columns]) for row in rows)


def within(old, new):
    """Whether a reply still has all that it had. It may have gained fields."""
    if isinstance(old, dict):
        return all(name in new and within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new, strict=True))
    return old == new


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request, database):
    """A database as a release left it, and what that release answered."""
    with spare_database(database) as spare, read_backup(request.param) as backup:
        with spare.begin() as connection:
            add_extensions(connection)
            run_script(connection, backup.script)
        spare.dispose()
        yield spare, json.loads(request.param.with_suffix(".json").read_bytes())


def test_what_a_release_stored_migrates_whole_and_works(released, stack, tmp_path):
    old, notes = released
    before = {name: rows for name, rows in all_rows(old).items() if not name.endswith("alembic_version")}
    assert all(before.values())
    migrate(old)
    after = all_rows(old)
    assert differences_from_the_code(old) == []
    for blend in [row for row in before["places.fits"] if row["name"] == "blend"]:  # It became a version.
        before["places.fits"].remove(blend)
        [version] = after["common.model_versions"]
        assert (version["slot"], version["serving"]) == ("blend", True)
        assert version["details"] == {"weights": blend["numbers"]}
    if "in_file" not in before["places.ratings"][0]:  # Then a source with files counts as all theirs.
        assert all(
            row["in_file"] == row["rating"] for row in after["places.ratings"] if row["source"] == "old"
        )
    for table, rows in ((table, rows) for table, rows in before.items() if table not in DERIVED):
        columns = [column for column in rows[0] if f"{table}.{column}" not in DERIVED]
        assert values(after[table], columns) == values(rows, columns), table

    with small_system(stack, old, tmp_path) as system:
        system.serve()
        system.start("work", "places", "batch")
        site = Api(system.url, notes["client"])
        for path, answer in notes["answers"].items():
            assert within(answer, site.get(path)), path
        [cafe] = site.get("/places", q="cafe odd")["items"]
        assert cafe["description"].split() == ODD_TEXT.split()
        assert site.get("/places/old:FR-palace-0/similar")["items"][0]["name"].startswith("Palace")
        site.post("/pairs", user="ana", place="old:FR-peak-0", similar_place="old:BR-peak-0")
        places = site.post("/recommendations", user="ana")
        assert (places["personal"], len(places["items"])) == (True, 10)
        assert eventually(lambda: site.get("/users/late/ratings")["items"]) == [
            {"place": "old:KR-peak-2", "rating": 3}
        ]


def test_a_database_of_a_later_release_is_refused(database):
    with spare_database(database) as later:
        migrate(later)
        with later.begin() as connection:
            connection.exec_driver_sql("UPDATE nlp.alembic_version SET version_num = '9999'")
        with pytest.raises(Problem, match="written by a later release"):
            migrate(later)
