"""Calls and readiness, against a real worker on the stack's Redis."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from roamkin.common import broker
from roamkin.common.broker import Call, Unanswered, celery_app, queue_states
from roamkin.common.presence import check_workers
from roamkin.common.problems import Problem, Unavailable
from roamkin.common.pulse import RESTART_ME
from roamkin.common.redis_server import redis_client
from roamkin.common.settings import settings

from ..stack import eventually

QUEUE = "toy.interactive"


@pytest.fixture(scope="module", autouse=True)
def on_the_stacks_servers(stack):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("redis_url", "database_url"):
            patch.setenv(f"ROAMKIN_{name.upper()}", stack.setting(name))
        patch.setattr(broker, "WORKERS", [("toy", "interactive")])
        settings.cache_clear()
        yield
        redis_client().delete(QUEUE)
    for cached in (settings, redis_client, celery_app):
        cached.cache_clear()


def is_ready():
    with suppress(Unavailable):
        return not check_workers(QUEUE)
    return False


@pytest.fixture
def worker(tmp_path):
    command = [sys.executable, "-m", "celery", "--app=tests.faults.toy", "worker", "--pool=solo"]
    command += [f"--queues={QUEUE}", "--without-mingle", "--without-gossip", "--without-heartbeat"]
    environment = os.environ | {"ROAMKIN_WORKER_HEALTH_FILE": str(tmp_path / "healthy")}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], env=environment) as process:
        try:
            eventually(is_ready)
            yield process
        finally:
            process.kill()


def test_a_worker_answers_stays_ready_when_busy_and_is_missed_when_it_dies(worker, monkeypatch, tmp_path):
    assert Call("toy.echo", {"pixels": b"\0\xff"}).result() == {"pixels": b"\0\xff"}
    eventually((tmp_path / "healthy").exists)
    with pytest.raises(Problem, match="its log has the cause"):
        Call("toy.fail").result()

    monkeypatch.setattr(broker, "LONGEST_WAIT", 0.2)
    slow, behind = Call("toy.echo", 1, 2.5), Call("toy.echo", 2)
    eventually(lambda: queue_states()[QUEUE].oldest_seconds > 0.3)
    with pytest.raises(Unavailable, match="too much to do"):
        Call("toy.echo", 3)
    assert (is_ready(), queue_states()[QUEUE].workers) == (True, 1)
    lost = Call("toy.echo", 4, continues=True)
    assert redis_client().lpop(QUEUE), "as if a worker had died with the message in its hands"
    assert [call.result() for call in (slow, behind, lost)] == [1, 2, 4]

    with pytest.raises(Unanswered):
        Call("toy.die", patience=3600).result()
    assert not is_ready()
    for _ in range(3):
        with pytest.raises(Unavailable, match="No toy worker is running"):
            Call("toy.echo", 5, patience=3600).result()
    assert queue_states()[QUEUE].depth == 1


def test_a_worker_that_has_gone_deaf_is_not_ready_and_exits(worker):
    Call("toy.go_deaf").result()
    eventually(lambda: not is_ready())
    assert worker.poll() is None
    assert worker.wait(60) == RESTART_ME
