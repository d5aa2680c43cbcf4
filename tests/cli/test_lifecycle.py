"""The built wheel, installed outside the checkout, through crashes and restarts. The tests run in order."""

from contextlib import closing, suppress

import psutil
import psycopg2
import pytest
from playwright.sync_api import expect
from psycopg2.extras import wait_select

from ..browser import browser_page, drop
from ..installs import ROOT, install
from ..photos import album, form, only
from ..places.sample import catalogue
from ..stack import Stack, eventually, has_torch
from .test_launcher import offline


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("own stack, é"), install(tmp_path_factory, ["all"]) / "roamkin")
    try:
        # The shared stack loads the starter catalogue, which takes minutes on some processors.
        stack.start("--no-starter", ROAMKIN_WORKER_IDLE_SECONDS="3")
        stack.api.load("places", "sample", catalogue())
        yield stack
    finally:
        stack.stop()


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            living += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
    return living


def test_photos_in_and_places_out_in_a_browser(own):
    with browser_page(own.url) as page:
        page.goto("/")
        drop(page)
        page.get_by_role("button", name="Show my profile").click()
        expect(page.locator(".place")).to_have_count(12, timeout=30_000)


def test_the_wheel_holds_every_file_of_the_source(own):
    [installed] = own.program.parents[1].glob("lib/*/site-packages/roamkin")
    files = [path for path in (ROOT / "services").rglob("*.*") if "__pycache__" not in path.parts]
    assert [path for path in files if not (installed / path.relative_to(ROOT / "services")).exists()] == []


def test_idle_workers_let_go_of_their_models(own):
    for name in ("profiler-batch", "nlp-batch"):
        log = own.home / "logs" / f"{name}.log"
        eventually(lambda log=log: "give its memory back" in log.read_text())
    eventually(lambda: own.api.get("/health")["healthy"])
    eventually(lambda: holding_torch(own) == {"profiler-interactive", "nlp-interactive"})
    assert "restarting" not in (own.folder / "launcher.log").read_text()


def holding_torch(stack):
    return {name for name, pid in stack.children().items() if has_torch(pid)}


def test_everything_comes_back_after_the_fork_server_and_a_busy_postgres_are_killed(own):
    before = own.children()
    with closing(psycopg2.connect(own.setting("database_url"), async_=True)) as connection:
        wait_select(connection)
        cursor = connection.cursor()
        cursor.execute("DO $$ BEGIN WHILE clock_timestamp() < now() + '3 min' LOOP END LOOP; END $$")
        for victim in (own.child("gateway").parent(), own.child("postgres")):
            victim.kill()
        eventually(lambda: set(own.children().values()) & set(before.values()) == {before["redis"]})
        eventually(own.ready)
    assert own.api.post("/recommendations", text="beach")["items"]
    assert own.api.call("POST", "/profiles", fields=form(album()))["factors"]


def test_a_start_after_kill_9_needs_no_network_and_finishes_the_import(own):
    own.api.call("PUT", "/users/kept/profile", json={"factors": only(action_fun=1)})
    own.api.finish(own.api.call("DELETE", "/sources/sample"))
    rows = "".join(f"Beach {number},attraction\n" for number in range(1100))
    job = own.api.start_import("places", "many", f"name,type\n{rows}")
    eventually(lambda: own.api.get(f"/jobs/{job['id']}")["progress"])
    old, worker, port = own.processes(), own.child("places-batch"), own.url.rpartition(":")[2]
    for victim in (own.launcher, own.child("redis"), own.child("postgres"), worker):
        victim.kill()
    own.launcher.wait()

    own.start(f"--port={port}", **offline())
    assert alive(old) == []
    assert own.api.get("/users/kept/profile")["factors"] == only(action_fun=1)
    result = own.api.finish(job)["result"]
    assert (result["added"], result["unchanged"]) == (1100, 0)
    assert own.api.get("/sources")["items"] == [{"name": "many", "places": 1100}]


def test_ctrl_c_stops_everything(own):
    processes = own.processes()
    own.stop()
    assert own.launcher.returncode == 0
    assert alive(processes) == []
    assert "not running" in own.run("sources", "list").stderr
