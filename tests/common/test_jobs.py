"""The job runner against the real database, with handlers of a kind that no worker takes."""

import pytest
from roamkin.common import job_runner
from roamkin.common.job_runner import MAX_ATTEMPTS, Paused, run_job
from roamkin.common.jobs import JobRow, cancel_jobs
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
