import io
import json
import os
import random
import stat
import zipfile
from pathlib import Path

import psutil
import pytest
from roamkin.cli.backups.archive import MANIFEST, SCRIPT, read_backup, whole_file
from roamkin.cli.backups.loading import restore
from roamkin.common.problems import Problem
from roamkin.common.restores import shut_out_services
from roamkin.common.settings import Settings
from roamkin.gateway.keys import LAUNCHER_KEY_NAME, secret_hash
from roamkin.profiler.heads import SHIPPED

from ..releases.small_system import small_system
from ..rows import all_rows, spare_database
from ..stack import Api, eventually

RELEASED = Path(__file__).parents[1] / "releases" / "0.2.0.zip"


def altered(folder, **changes):
    """The released backup with some of its members passed through functions."""
    with zipfile.ZipFile(RELEASED) as old, zipfile.ZipFile(path := folder / "altered.zip", "w") as new:
        for key, name in {"script": SCRIPT, "manifest": MANIFEST}.items():
            new.writestr(name, changes.get(key, bytes)(old.read(name)))
    return path


def refusal(path):
    with pytest.raises(Problem) as refused, read_backup(path):
        pass
    return refused.value.detail


def test_a_file_that_is_no_backup_or_a_later_one_is_named_as_such(tmp_path):
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("beach.jpg", "")
    for content in (b"", b"name,type\nInn,hotel\n", b"PGDMP\x01\x10", other.getvalue()):
        (path := tmp_path / "file").write_bytes(content)
        assert "is not a file from `roamkin backup`" in refusal(path)
    for later in (
        {"format": 2, "made_at": None},
        {"revisions": {"places": "9999"}},
        {"revisions": {"new": "1"}},
    ):
        told = later | {"release": "9.0"}
        path = altered(tmp_path, manifest=lambda old, told=told: json.dumps(json.loads(old) | told))
        assert "later release of Roamkin (9.0)" in refusal(path)


def test_damage_is_refused_unless_it_spares_all_that_the_backup_holds(tmp_path):
    whole, dice, path = RELEASED.read_bytes(), random.Random(0), tmp_path / "damaged"
    with read_backup(RELEASED) as backup:
        sound = backup.manifest, backup.script.read(), backup.heads
    for length in (200, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        assert "damaged or cut short" in refusal(path)
    for at in [*range(-200, 0), *dice.sample(range(len(whole)), 50)]:  # The directory is at the end.
        content = bytearray(whole)
        content[at] ^= 1 << dice.randrange(8)
        path.write_bytes(content)
        try:
            with read_backup(path) as backup:
                assert (backup.manifest, backup.script.read(), backup.heads) == sound
        except Problem:
            continue


def test_a_file_is_written_whole_and_private_and_over_no_other(tmp_path):
    def interrupted():
        with whole_file(path, replace=True) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with whole_file(path := tmp_path / "backup", replace=False) as file:
        file.write(b"first")
        assert not path.exists()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with pytest.raises(Problem, match="exists"), whole_file(path, replace=False):
        pass
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(left, left.read_bytes()) for left in tmp_path.iterdir()] == [(path, b"first")]


def test_a_running_launcher_is_backed_up_with_no_setting(stack, database, tmp_path):
    done = stack.run("backup", file := tmp_path / "backup.zip")
    assert done.returncode == 0, done.stderr
    with spare_database(database) as spare, read_backup(file) as backup:
        assert not restore(spare, backup, tmp_path, replace=False)
        copy, original = all_rows(spare), all_rows(database)
    assert copy.keys() == original.keys()
    for table in ("places.ratings", "common.model_versions", "gateway.accounts"):
        assert copy[table] == original[table]
    assert len(copy["places.places"]) == len(original["places.places"]) > 1000
    assert "names a remote system" in stack.run("backup", "-", ROAMKIN_URL=stack.url).stderr


@pytest.fixture(scope="module")
def system(stack, database, tmp_path_factory):
    """Serving an earlier release's backup, which has rows in every table and a refitted blend."""
    with (
        spare_database(database) as spare,
        small_system(stack, spare, tmp_path_factory.mktemp("small")) as small,
    ):
        with read_backup(RELEASED) as backup:
            restore(spare, backup, small.folder, replace=False)
        small.serve()
        small.site = Api(small.url, json.loads(RELEASED.with_suffix(".json").read_bytes())["client"])
        yield small


def recommended(site):
    return [site.post("/recommendations", user=user, limit=20) for user in ("ana", "7", "stranger")]


def add_launcher_key(system, key):
    with system.database.begin() as connection:
        connection.exec_driver_sql(
            "INSERT INTO gateway.keys (id, hash, role, name) VALUES (%s, %s, 'operator', %s)",
            (key, secret_hash(key), f"{LAUNCHER_KEY_NAME} ({key})"),
        )
    return Api(system.url, key)


def without_launcher_keys(rows):
    return rows | {
        "gateway.keys": [key for key in rows["gateway.keys"] if LAUNCHER_KEY_NAME not in key["name"]]
    }


def test_backup_wipe_and_restore_give_the_same_rows_and_recommendations(system, tmp_path):
    site, earlier = system.site, add_launcher_key(system, "earlier")
    site.call("PUT", "/users/ana/ratings/old:BR-beach-1", json={"rating": 1})
    places, rows = recommended(site), without_launcher_keys(all_rows(system.database))
    (heads := tmp_path / "own.npz").write_bytes(SHIPPED.read_bytes())
    made = system.run("backup", "-", ROAMKIN_PROFILER_HEADS=str(heads), ROAMKIN_WEB_SOURCES="old")
    assert made.returncode == 0, made.stderr

    earlier.post("/models/rollback", slot="blend")
    assert recommended(site) != places  # So the trained model counts in them.
    with system.database.begin() as connection:
        connection.exec_driver_sql(f"TRUNCATE {', '.join(name for name in rows if 'alembic' not in name)}")
    current = add_launcher_key(system, "current")
    assert current.get("/places")["items"] == []
    services = [worker for one in system.processes for worker in psutil.Process(one.pid).children()]

    done = system.run("restore", "-", "--replace", given=made.stdout)
    assert done.returncode == 0, done.stderr
    assert "ROAMKIN_WEB_SOURCES was old" in done.stderr
    eventually(lambda: services and not any(process.is_running() for process in services))
    assert without_launcher_keys(all_rows(system.database)) == rows
    assert recommended(site) == places
    assert (current.send("GET", "/jobs").status, earlier.send("GET", "/jobs").status) == (200, 401)
    assert Settings(home=system.folder / "home").profiler_heads.read_bytes() == heads.read_bytes()


def test_a_restore_that_is_refused_or_fails_changes_nothing(system, tmp_path):
    rows, places = all_rows(system.database), recommended(system.site)
    with pytest.raises(Problem, match="holds data"), read_backup(RELEASED) as backup:
        restore(system.database, backup, system.folder, replace=False)
    in_the_rows = {"script": lambda sql: sql.replace(b"\tattraction\t", b"\t", 1)}
    in_the_migration = {"script": lambda sql: sql + b"DELETE FROM places.alembic_version;\n"}
    for fault in (in_the_rows, in_the_migration):
        with (
            pytest.raises(Problem, match="Nothing was changed"),
            read_backup(altered(tmp_path, **fault)) as backup,
        ):
            restore(system.database, backup, system.folder, replace=True)
    assert all_rows(system.database) == rows
    assert recommended(system.site) == places


def test_during_a_restore_services_answer_503_and_after_it_a_worker_exits(system):
    worker = system.start("work", "places", "batch")
    eventually(lambda: system.site.get("/users/late/ratings")["items"])  # The backup's unfinished import.
    with system.database.connect() as connection:
        connection.detach()
        assert shut_out_services(connection)
        assert system.site.refusal("GET", "/places")[0] == 503
    assert system.site.get("/places")["items"]
    assert worker.poll() is None
    with read_backup(RELEASED) as backup:
        assert restore(system.database, backup, system.folder, replace=True)
    assert worker.wait(60) == os.EX_TEMPFAIL


def test_a_stopped_data_folder_is_restored_into_and_backed_up(stack, tmp_path):
    def rows(path):
        with read_backup(path) as backup:
            return {line for line in backup.script if line.startswith(b"old:")}

    home = {"ROAMKIN_HOME": str(tmp_path / "home")}
    assert "There is no database in" in stack.run("backup", again := tmp_path / "again.zip", **home).stderr
    assert "Start the system" in stack.run("restore", RELEASED, **home).stderr
    assert stack.run("backup", again, **home).returncode == 0
    assert {line.split(b"\t")[0] for line in rows(again)} == {line.split(b"\t")[0] for line in rows(RELEASED)}
    assert not (tmp_path / "home/postgres/data/postmaster.pid").exists()
