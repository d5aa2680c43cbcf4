"""The job runner against the real database, with handlers of a kind that no worker takes."""

import pytest
from roamkin.common import job_runner
from roamkin.common.job_runner import MAX_ATTEMPTS, Paused, run_job
from roamkin.common.jobs import JobRow, add_job, cancel_jobs
from roamkin.common.problems import Invalid, Unavailable
from roamkin.places import removal
from sqlalchemy.orm import Session


@pytest.fixture
def attempt(database, monkeypatch):
    """Runs one new job with the given handler, again at each call, and returns its row."""
    monkeypatch.setattr(job_runner, "engine", lambda: database)
    with Session(database) as db:
        job = JobRow(kind="test.work", options={}, file=b"input")
        db.add(job)
        db.commit()

        def attempt(handler):
            run_job(job.id, {"test.work": handler})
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


def test_a_job_that_never_advances_is_given_up(attempt):
    states = [attempt(raising(Unavailable("down"))).state for _ in range(MAX_ATTEMPTS + 1)]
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


def test_an_erasure_waits_however_long_another_service_is_down(attempt, monkeypatch):
    def down(*_, **__):
        raise Unavailable("nlp is down")

    def erase(run):
        run.job.options = {"user": "someone"}
        return removal.erase_user(run)

    monkeypatch.setattr(removal, "ask", down)
    assert {attempt(erase).state for _ in range(MAX_ATTEMPTS + 2)} == {"running"}
    attempt(lambda run: {})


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
        raise Unavailable("out of memory")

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
