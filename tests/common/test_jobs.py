"""The job runner against the real database, with handlers of a kind that no worker takes."""

import pytest
from roamkin.common import job_runner
from roamkin.common.broker import Unanswered
from roamkin.common.job_runner import MAX_ATTEMPTS, Paused, run_job
from roamkin.common.jobs import JobRow, add_job, cancel_jobs
from roamkin.common.problems import Invalid, Problem, Unavailable
from sqlalchemy import func, select, text
from sqlalchemy.orm import Session


@pytest.fixture
def attempt(request, database, monkeypatch):
    """Runs one new job with the given handler, again at each call, and returns its row."""
    monkeypatch.setattr(job_runner, "engine", lambda: database)
    with Session(database) as db:
        job = JobRow(kind=getattr(request, "param", "test.work"), options={}, file=b"input")
        db.add(job)
        db.commit()

        def attempt(handler):
            run_job(job.id, {job.kind: handler})
            db.refresh(job)
            return job

        yield attempt


def raising(error):
    def handler(run):
        raise error

    return handler


def test_a_finished_job_is_not_run_again_and_drops_its_file(attempt):
    attempt(lambda run: {"turn": 1})
    job = attempt(lambda run: {"turn": 2})
    assert (job.state, job.progress, job.result, job.file) == ("done", 1, {"turn": 1}, None)


def test_a_running_job_is_not_taken_by_a_second_worker(attempt):
    assert attempt(lambda run: {"meanwhile": attempt(lambda run: {}).state}).result == {
        "meanwhile": "running"
    }


def test_an_interrupted_job_resumes_from_its_checkpoint(attempt):
    def halfway(run):
        run.save(0.5, {"row": 50})
        raise Unavailable("Redis is down")

    assert attempt(halfway).progress == 0.5
    assert attempt(lambda run: run.job.checkpoint).result == {"row": 50}


def test_a_job_that_keeps_killing_the_worker_that_it_calls_is_given_up(attempt):
    states = [attempt(raising(Unanswered("it died"))).state for _ in range(MAX_ATTEMPTS + 1)]
    assert states == ["running"] * MAX_ATTEMPTS + ["failed"]


def test_bad_input_fails_the_job_with_its_reason(attempt):
    assert attempt(raising(Invalid("No name column."))).error == "No name column."


def test_a_bug_fails_the_job_without_showing_internals(attempt):
    job = attempt(raising(KeyError("secret")))
    assert job.state == "failed"
    assert "secret" not in job.error


def test_a_job_may_pause_any_number_of_times(attempt):
    for _ in range(MAX_ATTEMPTS + 1):
        attempt(raising(Paused()))
    assert attempt(lambda run: {}).state == "done"


def test_a_cancelled_job_stops_at_its_next_checkpoint(attempt, database):
    def cancelled_meanwhile(run):
        with Session(database) as db, db.begin():
            cancel_jobs(db, JobRow.id == run.job.id)
        run.save(0.5, {"row": 50})
        return {}

    job = attempt(cancelled_meanwhile)
    assert (job.state, job.progress, job.checkpoint) == ("cancelled", 0, None)


@pytest.mark.parametrize("ending", [lambda run: {}, raising(Problem(422, "bad"))])
def test_a_job_that_is_cancelled_in_its_last_step_stays_cancelled(attempt, database, ending):
    def cancelled_meanwhile(run):
        with Session(database) as db, db.begin():
            cancel_jobs(db, JobRow.id == run.job.id)
        return ending(run)

    assert attempt(cancelled_meanwhile).state == "cancelled"


def loses_its_connection(run):
    run.db.execute(select(func.pg_terminate_backend(func.pg_backend_pid())))


@pytest.mark.parametrize(
    "outage", [raising(Unavailable("nlp is down")), raising(Problem(429, "busy")), loses_its_connection]
)
def test_an_outage_uses_up_no_attempts(attempt, outage):
    assert {attempt(outage).state for _ in range(MAX_ATTEMPTS + 2)} == {"running"}
    assert attempt(lambda run: {}).state == "done"


def test_a_job_that_kills_its_own_worker_is_given_up_with_a_reason(attempt):
    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            attempt(raising(SystemExit()))
    job = attempt(lambda run: {})
    assert (job.state, "interrupted 5 times" in job.error) == ("failed", True)


@pytest.mark.parametrize("attempt", ["test.erase_user"], indirect=True)
def test_a_removal_is_never_given_up_but_is_tried_less_often(attempt):
    failing = raising(Problem(500, "nlp has a bug"))
    assert [attempt(failing).retry_at for _ in range(MAX_ATTEMPTS)] == [None] * MAX_ATTEMPTS
    job = attempt(failing)
    assert (job.state, job.retry_at > job.created_at) == ("running", True)
    assert attempt(lambda run: {}).state == "done"


def test_postgres_watches_for_a_worker_whose_host_has_vanished(attempt):
    def asking(run):
        run.save(0.5, {})
        asked = "SELECT current_setting('tcp_keepalives_idle'), inet_client_addr() IS NOT NULL"
        return {"seen": list(run.db.execute(text(asked)).one())}

    idle, over_tcp = attempt(asking).result["seen"]
    assert idle == ("10" if over_tcp else "0")


def test_a_long_job_gives_way_and_asks_for_another_turn(database, monkeypatch):
    monkeypatch.setattr(job_runner, "engine", lambda: database)
    monkeypatch.setattr(job_runner, "TURN_SECONDS", 0)
    with Session(database) as db:
        job = add_job(db, "test.long", {})
        db.commit()
        assert run_job(job.id, {"test.long": lambda run: run.give_way()})
        assert not run_job(job.id, {"test.long": lambda run: {}})


def test_progress_without_a_checkpoint_does_not_excuse_interruptions(attempt):
    def dies_before_its_snapshot(run):
        run.report(0.1)
        raise Unanswered("out of memory")

    assert [attempt(dies_before_its_snapshot).state for _ in range(MAX_ATTEMPTS + 1)][-1] == "failed"


@pytest.mark.parametrize(
    ("kind", "cancelling", "resuming"),
    [("test.train_x", 200, 202), ("test.import", 200, 409), ("test.erase_user", 409, 409)],
)
def test_only_training_resumes_and_no_removal_is_cancelled(api, database, kind, cancelling, resuming):
    with Session(database) as db:
        job = add_job(db, kind, {}, file=b"input")
        db.commit()
        assert api.send("POST", f"/jobs/{job.id}/cancel").status == cancelling
        assert api.send("POST", f"/jobs/{job.id}/resume").status == resuming
        db.expire(job)
        assert (job.state, job.file) == (
            ("cancelled", None) if kind == "test.import" else ("queued", b"input")
        )
        db.delete(job)
        db.commit()
