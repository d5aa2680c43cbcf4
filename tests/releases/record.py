"""`python -m tests.releases.record COMMIT` runs that release, fills it, and keeps a backup of it here.

Beside the backup goes what the release answered, for later releases to be held to.
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path

from roamkin.cli.backups.archive import whole_file
from roamkin.cli.backups.dumping import back_up
from roamkin.common.database import connect

from ..crawl.terra import KINDS, Terra
from ..nlp.lab import tourbert_layout
from ..photos import album, form, only
from ..rows import all_rows
from ..stack import Stack
from . import filling

HERE, ROOT = Path(__file__).parent, Path(__file__).parents[2]
SOURCE = "old"


def install(commit, folder):
    """The release's own code, on this environment's libraries."""
    tree = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    (folder / "tree").mkdir()
    subprocess.run(["tar", "-x"], cwd=folder / "tree", input=tree.stdout, check=True)
    options = ["-q", "--no-deps", "--no-build-isolation", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, folder / "tree"], check=True)
    return tomllib.loads((folder / "tree/pyproject.toml").read_text())["project"]["version"]


def fill(stack, terra):
    api, routes = stack.api, " ".join(stack.api.get("/openapi.json")["paths"])
    site = filling.Retrying(api.url, api.client(sources=[SOURCE], user_source=SOURCE).key)
    filling.add_feedback(api, SOURCE)
    filling.refit_blend(api, SOURCE)
    for user in ("ana", "bo"):
        filling.add_traveller(site, SOURCE, user)
    api.post("/places", source=SOURCE, name="Café Odd", type="restaurant", description=filling.ODD_TEXT)
    for kind in KINDS:
        terra.add(kind, reviews=3)
    crawl = {"cities": ["Lisbon"], "budget": 100, "radius_km": 2, "every_days": 3650}
    assert api.finish(api.post("/crawls/tripadvisor", contract_allows_storing=True, **crawl))["result"]
    if "/imports/reviews" in routes:  # All of these came with one release.
        filling.add_own_places(site, SOURCE, "ana", "The Map Shop")
        filling.add_pictures(api, SOURCE)
        filling.add_reviews(api, SOURCE, ("ana", "The staff were kind."), ("bo", "La plage était sale."))
        filling.join_profile_study(api, site, "ana", filling.ODD_TEXT)
        serving = next(one["id"] for one in api.get("/models")["items"] if one["slot"] == "encoder")
        own = filling.add_encoder(api, tourbert_layout(stack.folder / "tiny"))
        filling.join_cluster_study(api, site, "ana", [serving, own])
        filling.sign_up(stack.url, "Ana", f"{SOURCE}:FR-beach-1")
    return site


def own_database(home):
    password = json.loads((home / "secrets.json").read_bytes())["postgres"]
    port = (home / "postgres/data/postmaster.pid").read_text().splitlines()[3]
    return connect(f"postgresql://roamkin:{password}@127.0.0.1:{port}/postgres")


@contextmanager
def paused(stack, *names):
    """Holds up some of the launcher's children. In every release each writes to a log of its own name."""
    logs = {stack.home.resolve() / "logs" / f"{name}.log" for name in names}
    held = [one for one in stack.processes() if Path(f"/proc/{one.pid}/fd/2").resolve() in logs]
    assert len(held) >= len(names)
    for process in held:
        process.suspend()
    try:
        yield
    finally:
        for process in held:
            process.resume()


def record(stack, terra, release):
    site = fill(stack, terra)
    site.call("POST", "/profiles", fields=form(album(), user="bo"))
    kept = [f"/users/ana/{part}" for part in ("profile", "ratings", "pairs", "cognition")]
    answers = {path: reply.json() for path in kept if (reply := site.send("GET", path)).status != 404}
    database = own_database(stack.home)
    # So that the backup has work under way: a correction that is not sent, and an import that is not done.
    with paused(stack, "places-batch", "profiler"):
        site.call("PUT", "/users/bo/profile", json={"factors": only(sun_chillout=0.8)})
        job = stack.api.start_import("ratings", SOURCE, "user,place,rating\nlate,KR-peak-2,3\n")
        assert not (empty := [name for name, rows in all_rows(database).items() if not rows]), (
            f"Give these tables rows in filling.py: {empty}"
        )
        with whole_file(HERE / f"{release}.zip", replace=False) as file:
            back_up(database, file, release)
    notes = {"client": site.key, "unfinished": job["id"], "answers": answers}
    (HERE / f"{release}.json").write_text(json.dumps(notes, indent=1) + "\n")


def main(commit):
    with tempfile.TemporaryDirectory() as name, Terra() as terra:
        release = install(commit, folder := Path(name))
        if (HERE / f"{release}.zip").exists():
            sys.exit(f"{release} has its backup already. Commit the new version number first.")
        stack = Stack(
            folder,
            folder / "site/bin/roamkin",
            PYTHONPATH=str(folder / "site"),
            ROAMKIN_TRIPADVISOR_URL=f"{terra.url}/api",
            ROAMKIN_TRIPADVISOR_KEY=terra.key,
        )
        os.environ["ROAMKIN_HOME"] = str(stack.home)  # Where pg_dump is.
        try:
            record(stack.start("--no-starter"), terra, release)
        finally:
            stack.stop()
    print(f"Wrote {HERE / release}.zip and .json")


if __name__ == "__main__":
    main(*sys.argv[1:])
