"""The built wheel, installed outside the checkout, through crashes and restarts. The tests run in order."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from ..browser import browser_page, drop
from ..photos import album, form, only
from ..stack import Stack, eventually
from .test_launcher import offline

ROOT = Path(__file__).parents[2]


def install_wheel(folder):
    """A new environment with the wheel, which borrows this one's libraries but not its Roamkin."""
    shutil.copytree(ROOT / "services", folder / "tree/services", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "tree")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", folder / "tree"],
        check=True,
        capture_output=True,
    )
    venv.create(folder / "venv", symlinks=True)
    [wheel] = folder.glob("tree/dist/*.whl")
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", folder / "venv", "install", "--no-deps", "-q", wheel],
        check=True,
    )
    [packages] = folder.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "venv/bin/roamkin"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("own stack, é"), install_wheel(tmp_path_factory.mktemp("wheel")))
    try:
        yield stack.start()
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


@pytest.mark.parametrize("mark", ["gateway", "nlp-interactive", "postgres", "redis"])
def test_a_child_that_dies_is_restarted(own, mark):
    victim = own.child(mark)
    victim.kill()
    eventually(lambda: not victim.is_running())
    eventually(own.ready)
    assert own.api.post("/recommendations", text="beach")["items"]
    assert own.api.call("POST", "/profiles", fields=form(album()))["factors"]


def test_a_start_after_kill_9_needs_no_network_and_finishes_the_import(own):
    own.api.call("PUT", "/users/kept/profile", json={"factors": only(action_fun=1)})
    own.api.finish(own.api.call("DELETE", "/sources/starter"))
    rows = "".join(f"Beach {number},attraction\n" for number in range(3000))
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
    assert (result["added"], result["unchanged"]) == (3000, 0)
    assert own.api.get("/sources")["items"] == [{"name": "many", "places": 3000}]


def test_ctrl_c_stops_everything(own):
    processes = own.processes()
    own.stop()
    assert own.launcher.returncode == 0
    assert alive(processes) == []
    assert "not running" in own.run("sources", "list").stderr
