import csv
import json

import pytest
from roamkin.cli.client import Client
from roamkin.cli.encoder_folders import name_for_server
from roamkin.cli.photo_folders import sample_photos
from roamkin.common.problems import Invalid
from roamkin.nlp.study.design import PairedTest, paired_test, rotation

from ..photos import album, form
from .lab import photo_folder, tourbert_layout

ROUTE = "/cluster-studies"


def test_the_paired_test_matches_a_case_worked_by_hand():
    # Differences 1, 2, 3: mean 2, deviation 1, t = 2 sqrt(3). With two degrees of freedom
    # p = 1 - t / sqrt(t^2 + 2), and the tables give 4.303 for 95%.
    test = paired_test([4, 5, 7], [3, 3, 4])
    assert (test.difference, test.cohens_d, test.degrees_of_freedom) == (2, 2, 2)
    assert (test.t, test.p) == pytest.approx((12**0.5, 1 - (12 / 14) ** 0.5))
    assert test.interval == pytest.approx((2 - 4.303 / 3**0.5, 2 + 4.303 / 3**0.5), abs=1e-3)
    swapped = paired_test([3, 3, 4], [4, 5, 7])
    assert (swapped.t, swapped.p, swapped.cohens_d) == (-test.t, test.p, -2)


@pytest.mark.parametrize(
    ("first", "second", "difference"),
    [([], [], None), ([5], [2], 3), ([4, 4], [4, 4], 0), ([7 / 3, 13 / 3], [4 / 3, 10 / 3], 1)],
)
def test_an_undefined_test_gives_no_figures(first, second, difference):
    test = paired_test(first, second)
    assert test.difference == pytest.approx(difference)
    assert test == PairedTest(pairs=len(first), difference=test.difference)


def test_a_rotation_shows_each_cluster_once_and_both_sides_in_every_two():
    sides = [0] * 5 + [1] * 4
    orders = [rotation(sides, f"person {number}") for number in range(300)]
    for order in orders:
        assert sorted(order) == list(range(9))
        assert all(sides[order[at]] != sides[order[at + 1]] for at in range(0, 8, 2))
    assert {order[0] for order in orders} == set(range(9))
    assert 120 < sum(sides[order[0]] for order in orders) < 180


def test_rows_that_tag_one_photo_are_joined_and_a_missing_photo_is_named(tmp_path):
    (tmp_path / "a.jpg").touch()
    (table := tmp_path / "tags.csv").write_text("Photo;Tag\na.jpg;old town\na.jpg;\na.jpg;city walk\n")
    assert sample_photos(tmp_path, table, 9, {}) == {tmp_path / "a.jpg": "old town, city walk"}
    table.write_text("file,tags\nb.jpg,beach\n")
    with pytest.raises(Invalid, match=r'line 2: there is no photo "b\.jpg"'):
        sample_photos(tmp_path, table, 9, {})


@pytest.fixture(scope="module")
def encoders(api, tmp_path_factory):
    folder, client = tmp_path_factory.mktemp("encoders"), Client(api.url, api.key)
    made = [
        name_for_server(client, str(tourbert_layout(folder / name, seed)))
        for seed, name in enumerate(("=first", "second"))
    ]
    yield made
    for model in made:
        api.call("DELETE", f"/models/{model}")


@pytest.fixture(scope="module")
def study(stack, api, encoders, tmp_path_factory):
    """Two clusters for each encoder: twelve beaches and three museums."""
    folder = tmp_path_factory.mktemp("photos")
    tags = photo_folder(folder, ["sandy beach"] * 12 + ["ancient museum"] * 3)
    made = stack.run("study", "clusters", "create", folder, *encoders, "--tags", tags)
    assert made.returncode == 0, made.stderr
    yield made.stdout.strip()
    api.call("DELETE", f"{ROUTE}/{made.stdout.strip()}")


def rate(api, study, participant, position, rating):
    path = f"{ROUTE}/{study}/participants/{participant}/ratings/{position}"
    return api.call("PUT", path, json={"rating": rating})


def test_a_participant_sees_ten_nearest_photos_and_nothing_of_the_encoders(api, study, source):
    site = api.client(sources=[source], user_source=source)
    sheet = site.get(f"{ROUTE}/{study}/participants/ann")
    assert sorted(len(cluster["photos"]) for cluster in sheet["clusters"]) == [3, 3, 10, 10]
    assert sheet == site.get(f"{ROUTE}/{study}/participants/ann")
    assert all(set(cluster) == {"position", "photos", "rating"} for cluster in sheet["clusters"])
    assert "second" not in json.dumps([sheet, site.get(f"{ROUTE}/{study}")])
    photo = site.send("GET", sheet["clusters"][0]["photos"][0].removeprefix("/api/v1"))
    assert (photo.headers["Content-Type"], photo.data[:2]) == ("image/jpeg", b"\xff\xd8")
    assert site.refusal("GET", f"{ROUTE}/{study}/analysis")[0] == 403


def test_a_sites_participant_is_its_own_and_is_erased_as_its_user(api, study, source):
    site = api.client(sources=[source], user_source=source)
    assert rate(site, study, "ann", 1, 4)["next"] == 2
    assert api.get(f"{ROUTE}/{study}/participants/ann")["next"] == 1
    assert api.finish(api.call("DELETE", f"/users/{source}:ann"))["state"] == "done"
    assert site.get(f"{ROUTE}/{study}/participants/ann")["next"] == 1


@pytest.mark.parametrize(("position", "rating", "status"), [(1, 0, 422), (1, 8, 422), (5, 4, 404)])
def test_a_rating_off_the_scale_or_the_sheet_is_refused(api, study, position, rating, status):
    path = f"{ROUTE}/{study}/participants/ann/ratings/{position}"
    assert api.refusal("PUT", path, json={"rating": rating})[0] == status


def test_ratings_are_analysed_exported_and_end_at_the_close(stack, api, study, tmp_path):
    for participant, by_side in {"p1": (4, 3), "p2": (5, 3), "p3": (7, 4)}.items():
        rate(api, study, participant, 1, 1)  # Replaced below.
        for position, cluster in enumerate(rotation([0, 0, 1, 1], f"{study} {participant}"), 1):
            sheet = rate(api, study, participant, position, by_side[cluster // 2])
        assert sheet["next"] is None
    assert rate(api, study, "left-early", 1, 7) == rate(api, study, "left-early", 1, 7)
    analysis = api.get(f"{ROUTE}/{study}/analysis")
    assert (analysis["participants"], analysis["finished"], analysis["test"]["pairs"]) == (4, 3, 3)
    assert [side["mean"] for side in analysis["encoders"]] == pytest.approx([16 / 3, 10 / 3])
    assert "t(2) = 3.46, p = 0.0742, d = 2.00" in stack.run("study", "clusters", "report", study).stdout
    rows = list(
        csv.DictReader(api.send("GET", f"{ROUTE}/{study}/export").data.decode("utf-8-sig").splitlines())
    )
    assert len(rows) == 13
    firsts = [
        row["rating"] for row in rows if row["encoder"].startswith("'=first") and row["participant"] == "2"
    ]
    assert firsts == ["5", "5"]
    api.post(f"{ROUTE}/{study}/close")
    assert api.refusal("PUT", f"{ROUTE}/{study}/participants/p1/ratings/1", json={"rating": 1})[0] == 409


def test_a_draft_takes_untagged_photos_once_each_and_needs_enough_of_them(api, encoders):
    path = f"{ROUTE}/{api.post(ROUTE, title='Draft', encoders=encoders)['id']}"
    for _ in range(2):
        assert api.call("POST", f"{path}/photos", fields=form(album())) == {"photos": 3}
    assert "notes.jpg" in api.refusal("POST", f"{path}/photos", fields=form([("notes.jpg", b"text")]))[1]
    assert "one for each" in api.refusal("POST", f"{path}/photos", fields=form(album(), tags="lake"))[1]
    assert api.refusal("POST", f"{path}/open") == (
        409,
        "A study needs 4 different photos or more; this has 3.",
    )
    assert api.refusal("GET", f"{path}/participants/ann")[0] == 409
    assert api.get(f"{path}/analysis")["test"]["pairs"] == 0
    api.call("DELETE", path)
    assert api.refusal("GET", path)[0] == 404
