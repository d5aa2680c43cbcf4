"""Crawls through the real stack, whose settings point at the local servers."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from roamkin.common.jobs import JobRow
from roamkin.places.crawl.schedules import ScheduleRow, add_due_crawls, forget_schedules
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from ..stack import eventually
from .loopback import too_many
from .terra import KINDS


@pytest.fixture
def source(source, api, database):
    yield source
    with Session(database) as db, db.begin():
        forget_schedules(db, source)
    if (reply := api.send("DELETE", f"/sources/{source}")).status == 202:
        api.finish(reply.json())


def crawls_of(database, source):
    query = select(JobRow.state).where(
        JobRow.options["source"].astext == source, JobRow.kind.contains("crawl")
    )
    with Session(database) as db:
        return db.scalars(query.order_by(JobRow.number)).all()


def test_tripadvisor_from_the_command_to_places_and_reviews(stack, api, database, terra, source):
    for kind in KINDS:
        terra.add(kind, reviews=3)
    terra.fail({2: too_many(1)})
    options = ["--budget=100", "--radius-km=2", "--contract-allows-storing", f"--source={source}"]
    done = stack.run("crawl", "tripadvisor", "Lisbon", *options)
    assert "Places: 4 added" in done.stdout, done.stderr
    assert f"Spent {terra.billed} of 100 units." in done.stdout
    places = api.get("/places", source=source, city="Lisbon", country="PT")["items"]
    assert {(place["type"], place["rating"]) for place in places} == {(kind, 4.5) for kind in KINDS}
    reviews = api.get("/reviews", place=f"{source}:2")["items"]
    assert [review["text"] for review in reviews] == ["Vale a subida."] * 3
    with Session(database) as db:
        assert terra.key not in repr(db.execute(select(JobRow.options, JobRow.result)).all())
    assert not any(terra.key in log.read_text() for log in (stack.home / "logs").iterdir())


def test_wikivoyage_is_crawled_then_refreshed_once_when_due(stack, api, database, wiki, source):
    done = stack.run("crawl", "wikivoyage", "Rome", f"--source={source}", "--every-days=7", "--json")
    assert json.loads(done.stdout)["added"] == 7
    assert api.get(f"/places/{source}:Q10285")["attributes"]["licence"] == "CC BY-SA 4.0"
    [first] = api.get("/crawls/schedules")["items"]
    assert first["id"] in stack.run("crawl", "schedules").stdout

    wiki.pages["Rome/Trevi"] += "{{see|name=Trevi Fountain}}"
    with Session(database) as db, db.begin():
        db.execute(update(ScheduleRow).values(next_at=ScheduleRow.next_at - timedelta(days=28)))
    [second] = eventually(
        lambda: [
            each for each in api.get("/crawls/schedules")["items"] if each["last_job"] != first["last_job"]
        ]
    )
    result = api.finish({"id": second["last_job"]})["result"]
    assert (result["added"], result["updated"], result["unchanged"]) == (1, 0, 7)
    assert (second["next_at"], crawls_of(database, source)) == (first["next_at"], ["done", "done"])

    assert stack.run("crawl", "unschedule", first["id"]).returncode == 0
    assert api.refusal("DELETE", f"/crawls/schedules/{first['id']}")[0] == 404


def test_many_workers_start_one_job_for_a_due_time(database, source):
    together = threading.Barrier(6)

    def sweep(_):
        with Session(database) as db, db.begin():
            together.wait()
            add_due_crawls(db)
            together.wait()

    with Session(database) as db, db.begin():
        due = {"every_days": 1, "next_at": func.now(), "last_job": ""}
        db.add(ScheduleRow(id=source, site="nowhere", options={"source": source}, **due))
    with ThreadPoolExecutor(6) as workers:
        list(workers.map(sweep, range(6)))
    assert crawls_of(database, source) == ["queued"]

    with Session(database) as db, db.begin():
        db.execute(update(ScheduleRow).where(ScheduleRow.id == source).values(next_at=func.now()))
        add_due_crawls(db)
    assert crawls_of(database, source) == ["queued"], "a schedule waits for its last crawl"

    with Session(database) as db, db.begin():
        forget_schedules(db, source)
        assert db.get(ScheduleRow, source) is None
    assert crawls_of(database, source) == ["cancelled"]


def test_a_crawl_told_to_wait_frees_the_worker_and_can_be_stopped(stack, api, wiki, source):
    wiki.fault = lambda request: too_many(3600)
    job = api.post("/crawls/wikivoyage", cities=["Rome"], source=source)
    eventually(lambda: wiki.requests)
    assert api.post("/crawls/wikivoyage", cities=["Rome"], source=source)["id"] == job["id"]
    assert api.load("places", source, b"name,type\nTower,attraction\n")["added"] == 1
    assert stack.run("crawl", "stop", job["id"]).returncode == 0
    assert (api.finish(job)["state"], len(wiki.requests)) == ("cancelled", 1)


@pytest.mark.parametrize(
    ("site", "body", "detail"),
    [
        ("tripadvisor", {"cities": ["Lisbon"], "budget": 10}, "forbid storing"),
        ("tripadvisor", {"cities": ["Lisbon"], "contract_allows_storing": True}, "budget"),
        ("wikivoyage", {"cities": []}, "cities"),
        ("wikivoyage", {"cities": ["Rome|Paris"]}, "cities"),
        ("wikivoyage", {"cities": ["Rome"], "url": "elsewhere"}, "url"),
    ],
)
def test_a_bad_request_is_refused(api, site, body, detail):
    status, message = api.refusal("POST", f"/crawls/{site}", json=body)
    assert status == 422
    assert detail in message


def test_only_operators_crawl(api):
    client = api.client()
    assert client.refusal("POST", "/crawls/wikivoyage", json={"cities": ["Rome"]})[0] == 403
    assert client.refusal("GET", "/crawls/schedules")[0] == 403
