import json

import numpy as np
import pytest
import torch
from roamkin.common.arrays import unit
from roamkin.common.factors import FACTORS
from roamkin.common.problems import Invalid
from roamkin.common.runtime import Runtime
from roamkin.profiler.paper.classifiers import RESNET, packed, pretrained
from roamkin.profiler.paper.recipe import Recipe
from roamkin.profiler.retraining.labels import NAMED, UNNAMED, Labelled
from roamkin.profiler.retraining.learning import Targets, balanced_brier, fit_adjustment
from roamkin.profiler.retraining.split import grouped, held_out
from safetensors.torch import load

from ..photos import album, form, pagoda, saved
from ..stack import eventually
from .uploads import poster, zipped


def label(at, factor, **fields):
    ranges = [NAMED if index == factor else UNNAMED for index in range(7)]
    return Labelled(**{"name": f"{at}.jpg", "example": str(at), "ranges": ranges} | fields)


def clusters(count):
    """Pictures of three kinds in turn, as vectors."""
    draw = np.random.default_rng(0)
    return unit(draw.normal(size=(3, 64))[np.arange(count) % 3] + 0.6 * draw.normal(size=(count, 64)))


def test_near_duplicates_and_groups_stay_on_one_side():
    vectors = clusters(60)
    vectors[30:] = unit(vectors[:30] + 0.02)
    pictures = [label(at, at % 3, group="Bali" * (at < 6)) for at in range(60)]
    test = held_out(pictures, grouped(pictures, vectors))
    assert 16 <= test.sum() <= 26
    assert list(test[:30]) == list(test[30:])
    assert len(set(test[:6])) == 1
    assert {at % 3 for at in np.flatnonzero(test)} == {0, 1, 2}


def test_folders_stay_whole_where_there_are_enough_of_them():
    for folders, groups in ((20, 20), (3, 60)):
        pictures = [label(at, 0, folder=f"trip {at % folders}") for at in range(60)]
        assert len(set(grouped(pictures, clusters(60)))) == groups
    with pytest.raises(Invalid, match="These 60 count as 3"):
        grouped([label(at, 0, group=str(at % 3)) for at in range(60)], clusters(60))


def test_errors_match_a_case_worked_by_hand():
    pictures, scores = [label(0, 0), label(1, 1)], np.full((2, 7), 0.5)
    scores[0, :2] = 0.45, 0.9
    assert Targets.of(pictures).error(scores) == pytest.approx(((0.09 + 0.16 + 0.0625) / 14) ** 0.5)
    assert balanced_brier(pictures, scores) == pytest.approx((0.3025 + 0.25 + 0.25 + 0.81) / 4)


@pytest.mark.parametrize(
    ("factor_of", "learnable"), [(lambda at: at % 3, True), (lambda at: at // 3 % 3, False)]
)
def test_only_labels_that_go_with_the_pictures_beat_luck(factor_of, learnable):
    pictures, vectors, current = (
        [label(at, factor_of(at)) for at in range(45)],
        clusters(45),
        np.full((45, 7), 0.6),
    )
    adjustment = fit_adjustment(pictures[:27], vectors[:27], current[:27], np.arange(27))
    new, targets = adjustment.applied(current[27:], vectors[27:]), Targets.of(pictures[27:])
    assert targets.error(new) < targets.error(current[27:])
    assert (targets.error(new) < targets.error_by_luck(new)) == learnable
    assert adjustment.applied(current[:1], -vectors[:1]) == pytest.approx(current[:1], abs=0.02)


class Snapshots:
    def __init__(self, start=None):
        self.start, self.first = start, None

    def restore(self):
        return self.start

    def report(self, share, snapshot):
        self.first = self.first or snapshot()


def test_fine_tuning_changes_the_convolutions_and_resumes_exactly():
    RESNET.download()
    runtime, positive = Runtime.best(), np.arange(2) == 0
    pixels = np.random.default_rng(0).integers(0, 255, (2, 32, 32, 3), np.uint8)
    recipe, progress = Recipe(pixels.__getitem__, 1, 32, runtime), Snapshots()
    whole = recipe.fine_tune(positive, ~positive, progress)
    before = load(packed(pretrained(1, runtime)[1]))
    assert not torch.equal(load(whole)["0.conv2.weight"], before["0.conv2.weight"])
    assert recipe.fine_tune(positive, ~positive, Snapshots(progress.first)) == whole


@pytest.fixture
def slots(api):
    """Leaves the shipped models serving."""
    yield
    for version in api.get("/models")["items"]:
        if version["slot"] in ("profiler", "paper"):
            if api.get(f"/models/{version['id']}")["serving"]:
                roll_back(api, version["slot"])
            api.call("DELETE", f"/models/{version['id']}")


def roll_back(api, slot):
    if job := api.post("/models/rollback", slot=slot)["job"]:
        assert api.finish(job)["state"] == "done"


def profile(api, picture, **fields):
    return api.call("POST", "/profiles/collection", fields=form([("a.jpg", picture)], **fields))


@pytest.mark.usefixtures("slots")
def test_retrained_heads_serve_refresh_places_and_roll_back(stack, api, source, tmp_path):
    api.load("places", source, "id,name,type\n1,The Pagoda,attraction\n")
    api.load("pictures", source, zipped({"1.jpg": saved(pagoda())}))
    for factor, colour in (("action_fun", "red"), ("sun_chillout", "blue")):
        (tmp_path / factor).mkdir()
        for seed in range(11):
            (tmp_path / factor / f"{seed}.jpg").write_bytes(poster(colour, seed))
    (tmp_path / "action_fun/pagoda.jpg").write_bytes(saved(pagoda()))
    (tmp_path / "action_fun/empty.jpg").touch()
    place, before = api.get(f"/places/{source}:1"), profile(api, poster("red", 11))
    ran = stack.run("train", "pictures", tmp_path, "--json")
    assert ran.returncode == 0, ran.stderr
    result = json.loads(ran.stdout)
    assert (result["promoted"], result["pictures"], result["rejected_count"]) == (True, 23, 1), result
    after, refreshed = profile(api, poster("red", 11)), api.get(f"/places/{source}:1")
    assert after["model"] == refreshed["factors_model"] == result["model"]
    assert after["factors"]["action_fun"] > before["factors"]["action_fun"] + 0.2
    assert refreshed["factors"] != place["factors"]
    roll_back(api, "profiler")
    assert profile(api, poster("red", 11)) == before
    assert api.get(f"/places/{source}:1")["factors"] == pytest.approx(place["factors"], abs=1e-3)


@pytest.mark.usefixtures("slots")
def test_the_papers_recipe_is_cancelled_resumed_and_served(api):
    counts = {"red": 11, "blue": 12}  # Some that share a word count as one.
    files = {f"{hue}{seed}.jpg": poster(hue, seed) for hue, count in counts.items() for seed in range(count)}
    rows = [[name, *(str(int(("red" in name) == at % 2)) for at in range(7))] for name in files]
    files["scores.csv"] = "\n".join(map(",".join, [["file", *FACTORS], *rows]))
    fields = {"file": ("a.zip", zipped(files)), "method": "paper", "tuned_blocks": 0, "epochs": 20}
    job = api.call("POST", "/profiles/training", fields=fields)
    eventually(lambda: api.get(f"/jobs/{job['id']}")["progress"] > 0)
    assert api.post(f"/jobs/{job['id']}/cancel")["state"] == "cancelled"
    assert api.refusal("POST", "/profiles", fields=form(album(), method="paper"))[0] == 409
    job = api.finish(api.post(f"/jobs/{job['id']}/resume"))
    assert job["state"] == "done", job
    assert job["result"]["new"] < job["result"]["current"] == 0.25
    red = profile(api, poster("red", 11), method="paper")
    assert red["model"] == job["result"]["model"]
    assert [score > 0.5 for score in red["factors"].values()] == [at % 2 == 1 for at in range(7)]


@pytest.mark.parametrize(
    ("names", "method", "message"),
    [
        (["beach/a.jpg"], "heads", "Put them in folders named sun_chillout"),
        (["action_fun/a.jpg", "action_fun/b.jpg"], "heads", "same label"),
        (["action_fun/a.jpg", "sun_chillout/b.jpg"], "paper", "Add more for knowledge_travel"),
    ],
)
def test_labels_that_cannot_teach_are_refused_at_once(api, names, method, message):
    fields = {"file": ("a.zip", zipped({name: name for name in names})), "method": method}
    status, detail = api.refusal("POST", "/profiles/training", fields=fields)
    assert (status, message in detail) == (422, True), detail
