"""The API routes that the insights and the operator's pages stand on."""

import json

import numpy as np
import psutil
import pytest
from roamkin.profiler.gallery.arrangement import arrange

from ..photos import album, form
from ..places.sample import THEMES, catalogue
from ..profiler.uploads import zipped
from ..stack import eventually

BOARD = "/text/topics/board"


@pytest.fixture(scope="module")
def sample(api):
    api.load("places", "overview", catalogue())
    yield "overview"
    api.finish(api.call("DELETE", "/sources/overview"))


def queue(api, name):
    return next(queue for queue in api.get("/health")["queues"] if queue["name"] == name)


def test_health_sees_every_part_and_one_worker_on_each_queue(api):
    health = eventually(lambda: (found := api.get("/health"))["healthy"] and found)
    assert [part["name"] for part in health["parts"]] == ["postgres", "redis", "profiler", "places", "nlp"]
    assert {queue["workers"] for queue in health["queues"]} == {1}


def test_work_that_no_worker_takes_shows_as_depth(api, stack, source):
    worker = psutil.Process(stack.child("places-batch").pid)
    worker.suspend()
    try:
        jobs = [api.start_import("places", source, "name,type\nInn,hotel", dry_run="true") for _ in range(3)]
        waiting = queue(api, "places.batch")
    finally:
        worker.resume()
    assert waiting["depth"] >= 2  # Redis hands the first to the read that the worker had under way.
    assert waiting["queued_jobs"] >= 3
    assert {api.finish(job)["state"] for job in jobs} == {"done"}


def test_counts_and_users_add_up(api, sample, source):
    for user in ("ann", "bo", "cy"):
        api.call("PUT", f"/users/{source}:{user}/ratings/{sample}:FR-club-0", json={"rating": 4})
    api.post("/pairs", user=f"{source}:bo", place=f"{sample}:KR-peak-0", similar_place=f"{sample}:FR-peak-0")
    counts = api.get("/counts", source=sample)
    assert (counts["places"], counts["by_type"]["attraction"], counts["by_type"]["hotel"]) == (36, 36, 0)
    rows = [(row["country"], row["places"], row["ratings"], row["pairs"]) for row in counts["countries"]]
    assert rows == [("BR", 12, 0, 0), ("FR", 12, 3, 0), ("KR", 12, 0, 1)]
    first = api.get("/users", q=source, limit=2)
    users = first["items"] + api.get("/users", q=source, cursor=first["next"])["items"]
    listed = [(user["id"].partition(":")[2], user["ratings"], user["pairs"]) for user in users]
    assert listed == [("cy", 1, 0), ("bo", 1, 1), ("ann", 1, 0)]


@pytest.mark.parametrize("content", ["Haus,lat\nInn,3", json.dumps([{"Haus": "Inn", "lat": 3}])])
def test_a_file_that_lacks_a_needed_column_still_lists_its_own(api, content):
    found = api.call("POST", "/imports/columns", fields={"file": ("file", content), "kind": "places"})
    assert found["headings"] == {"Haus": "Inn", "lat": "3"}
    assert (found["fields"]["name"], found["fields"]["latitude"]) == (None, "lat")


def test_a_board_of_descriptions_keeps_to_the_callers_sources(api, sample):
    site = api.client(sources=[sample])
    board = site.post(BOARD, of="descriptions", k=4)
    assert (board["total"], [topic["size"] for topic in board["topics"]]) == (36, [9] * 4)
    for topic in board["topics"]:
        assert topic["examples"] == [THEMES[topic["example_places"][0].split("-")[1]]]
    assert site.post(BOARD, of="descriptions", city="Busan")["total"] == 12
    assert site.post(BOARD, of="descriptions", source="starter")["topics"] == []


def test_a_board_of_texts_is_bounded_and_leaves_no_job(api):
    before = api.get("/jobs", limit=1)["items"][0]["id"]
    assert len(api.post(BOARD, of="texts", texts=list(THEMES.values()), k=2)["topics"]) == 2
    assert api.get("/jobs", limit=1)["items"][0]["id"] == before
    for texts in (["word"] * 301, ["word " * 12_001], []):
        assert api.refusal("POST", BOARD, json={"of": "texts", "texts": texts})[0] == 422


def test_similar_pictures_get_neighbouring_cells_of_their_own():
    groups = np.arange(30) % 3
    cells = arrange(np.eye(16)[groups] + np.random.default_rng(0).normal(0, 0.05, (30, 16)))
    assert len({*map(tuple, cells)}) == 30
    centres = np.array([cells[groups == group].mean(0) for group in range(3)])
    assert (np.linalg.norm(cells[:, None] - centres, axis=2).argmin(1) == groups).all()
    assert len({*map(tuple, arrange(np.ones((4, 8))))}) == 4


def test_the_photo_map_shows_only_pictures_in_view(api, sample, source):
    names = ("FR-peak-0", "FR-club-0", "KR-peak-0")
    files = {f"{name}.jpg": content for name, (_, content) in zip(names, album(), strict=True)}
    api.load("pictures", sample, zipped(files), name="pictures.zip")
    site = api.client(sources=[sample])
    assert sorted(photo["caption"] for photo in site.get("/photo-map")["photos"]) == [
        "Club One",
        "Peak One",
        "Peak One",
    ]
    assert [photo["place"] for photo in site.get("/photo-map", country="KR")["photos"]] == [
        f"{sample}:KR-peak-0"
    ]
    assert api.client(sources=[source]).get("/photo-map")["photos"] == []
    assert site.refusal("POST", "/photo-map", fields=form(album()[:2]))[0] == 422
