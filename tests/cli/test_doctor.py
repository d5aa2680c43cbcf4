import json
import socket
from datetime import UTC, datetime, timedelta

import pytest
from roamkin.cli.checks.running import judge_health, judge_jobs
from roamkin.cli.checks.stores import judge_pgvector

from ..rows import address, spare_database

NOW = datetime(2030, 1, 2, tzinfo=UTC)


def examined(stack, **environment):
    """The exit status, all that was printed, and the findings that are not ok by subject."""
    done = stack.run("doctor", "--json", **environment)
    found = {one["subject"]: one for one in json.loads(done.stdout) if one["level"] != "ok"}
    assert all(one["advice"] for one in found.values())
    return done.returncode, done.stdout + done.stderr, found


@pytest.fixture
def closed():
    """An address of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_a_sound_system_passes_and_no_secret_is_shown(stack):
    done = stack.run("doctor")
    assert done.returncode == 0, done.stdout + done.stderr
    for said in (
        "Postgres 18",
        "is up to date",
        "saves nothing to disk",
        "is downloaded",
        "7 of 7 have a worker",
    ):
        assert said in done.stdout
    secrets = [*json.loads((stack.home / "secrets.json").read_bytes()).values(), stack.api.key]
    assert not [secret for secret in secrets if secret in done.stdout + done.stderr]


def test_a_machine_that_is_set_up_wrongly_is_told_each_thing(stack, database, closed, tmp_path):
    (tmp_path / "heads.npz").write_text("not heads")
    with spare_database(database) as spare:
        status, printed, found = examined(
            stack,
            ROAMKIN_HOME=str(tmp_path / "new"),
            ROAMKIN_DATABASE_URL=address(spare),
            ROAMKIN_REDIS_URL=f"redis://:sesame/open@{closed}/0",
            ROAMKIN_PROFILER_HEADS=str(tmp_path / "heads.npz"),
            ROAMKIN_SERVICE_TOKN="hush-hush",
        )
    assert status == 1
    assert found["settings"]["advice"] == "Did you mean ROAMKIN_SERVICE_TOKEN?"
    assert "not set up yet" in found["migrations"]["detail"]
    assert "percent-encoded" in found["redis"]["advice"]
    assert "ROAMKIN_PROFILER_HEADS" in found["models"]["advice"]
    assert "roamkin up" in found["system"]["advice"]
    assert not [secret for secret in ("sesame", "hush-hush", database.url.password) if secret in printed]
    assert not (tmp_path / "new").exists()


def test_a_remote_system_is_examined_through_its_api_alone(stack, closed):
    _, printed, found = examined(stack, ROAMKIN_URL=stack.url, ROAMKIN_API_KEY="rk_revoked")
    assert "operator's key" in found["system"]["advice"]
    assert "data folder" not in printed
    status, printed, found = examined(stack, ROAMKIN_URL=f"http://me:sesame@{closed}", ROAMKIN_API_KEY="k")
    assert (status, list(found)) == (1, ["gateway"])
    assert "sesame" not in printed


def test_pgvector_versions_are_compared_as_numbers():
    levels = [judge_pgvector(version).level for version in (None, "0.7.4", "0.8.0", "0.10.1")]
    assert levels == ["fault", "fault", "ok", "ok"]


def queue(name, workers=1, depth=0, running_jobs=0):
    return {
        "name": name,
        "workers": workers,
        "depth": depth,
        "oldest_seconds": 0,
        "running_jobs": running_jobs,
    }


def test_a_half_started_system_has_each_missing_part_named():
    parts = [{"name": "places", "fault": None}, {"name": "nlp", "fault": "It is not answering."}]
    queues = [queue("nlp.batch", workers=0), queue("profiler.interactive", depth=150), queue("places.batch")]
    found = [one for one in judge_health({"parts": parts, "queues": queues}) if one.level != "ok"]
    assert [(one.level, one.subject) for one in found] == [
        ("fault", "nlp"),
        ("fault", "nlp.batch"),
        ("warning", "profiler.interactive"),
    ]
    assert "roamkin work nlp batch" in found[1].advice


@pytest.mark.parametrize(
    ("state", "hours", "its_queue", "said"),
    [
        ("queued", 0, {"workers": 0}, "waits for a worker"),
        ("queued", 1, {}, "has not started"),
        ("queued", 1, {"running_jobs": 1}, "none is stuck"),
        ("running", 1, {}, "none is stuck"),
        ("running", 13, {}, "is at 50% after 13 hours"),
        ("failed", 1, {}, "failed: No rows."),
        ("failed", 25, {}, "none failed in the last day"),
    ],
)
def test_jobs_that_are_stuck_or_have_just_failed_are_named(state, hours, its_queue, said):
    times = dict.fromkeys(("created_at", "finished_at"), (NOW - timedelta(hours=hours)).isoformat())
    job = {"id": "a", "kind": "places.import", "state": state, "progress": 0.5, "error": "No rows.", **times}
    [finding] = judge_jobs([job], [queue("places.batch", **its_queue)], NOW)
    assert said in finding.detail
