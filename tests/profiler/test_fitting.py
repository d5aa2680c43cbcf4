import json

import numpy as np
import pytest
from roamkin.common.arrays import unit
from roamkin.common.problems import Invalid
from roamkin.common.runtime import Runtime
from roamkin.profiler.explanations import explain
from roamkin.profiler.fitting import fit_picture_head, held_out
from roamkin.profiler.heads import ConceptBank, Heads
from roamkin.profiler.models import clip_model
from roamkin.profiler.profiler import Profiler
from roamkin.profiler.profiling import profile_of
from roamkin.profiler.scored import Scored, Sight

from ..stack import Stack


def test_no_example_is_predicted_by_a_fit_that_saw_it():
    predictions = held_out(23, lambda train, test: np.array([[index, index in train] for index in test]))
    assert predictions.tolist() == [[index, 0] for index in range(23)]


def test_the_head_corrects_familiar_concepts_and_leaves_unseen_ones_alone():
    random = np.random.default_rng(0)
    bank = ConceptBank(["town", "beach", "club"], np.eye(3, 8), np.full((3, 7), 0.5))
    albums = [unit(bank.vectors[index % 2] + random.normal(0, 0.05, (5, 8))) for index in range(20)]
    scores = np.array([np.full(7, 0.9 if index % 2 else 0.2) for index in range(20)])
    factors = fit_picture_head(albums, scores, bank).factors(bank.vectors, bank)
    assert factors[:, 0] == pytest.approx([0.2, 0.9, 0.5], abs=0.03)


def test_heads_survive_saving(tmp_path):
    shipped = Heads.load()
    shipped.save(tmp_path / "copy")
    copy = Heads.load(tmp_path / "copy")
    assert copy.bank.names == shipped.bank.names
    assert np.array_equal(copy.picture.weights, shipped.picture.weights)
    assert copy.bridge.meaning_model == shipped.bridge.meaning_model
    assert copy.bridge.weights.tobytes() == shipped.bridge.weights.tobytes()


def test_a_file_from_before_margins_gives_the_factors_that_it_gave(tmp_path):
    clip_model(encoder := Heads.load().encoder).download()
    arrays = {
        "encoder": encoder,
        "bank.names": ["a beach", "a club"],
        "bank.vectors": np.eye(2),
        "bank.loadings": [[1, 0.5, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0.5, 1, 0]],
        "picture.weights": np.log([[2] * 7, [9 / 1.5] * 7]),
        "picture.bias": np.log([1.5] * 7),
        "picture.familiarity": [1, 0.5],
        "bridge.meaning_model": "any",
    }
    texts = [f"text.{name}" for name in ("centre", "hidden_weights", "hidden_bias", "weights", "bias")]
    bridge = [f"bridge.{name}" for name in ("anchors", "weights", "centre")]
    np.savez_compressed(tmp_path / "old.npz", **arrays, **dict.fromkeys(texts + bridge, np.zeros(2)))
    Heads.load(tmp_path / "old.npz").save(tmp_path / "retrained.npz")
    # Loadings of 0, 0.5 and 1 had odds of 1:19, 1:1 and 19:1, and both corrections treble them.
    low, middle, high = 3 / 22, 3 / 4, 57 / 58
    expected = np.array([[high, middle, *[low] * 5], [*[low] * 4, middle, high, low]])
    for name in ("old.npz", "retrained.npz"):
        scored = Scored(**Profiler(Heads.load(tmp_path / name), Runtime.best()).score_vectors(np.eye(2)))
        assert np.array(scored.factors) == pytest.approx(expected, abs=1e-6)
        assert profile_of(scored, [None, None], "avg").margins is None


def test_a_concept_that_a_picture_hardly_shows_is_not_named_as_a_cause():
    ruins = Sight(concept="ruins", share=0.97, loadings=[1, 0])
    stadium = Sight(concept="a stadium", share=0.03, loadings=[0, 1])
    causes = [explain(factor, np.array([[0.9, 0.6]]), [[ruins, stadium]], np.ones(1)) for factor in (0, 1)]
    assert [cause.concepts for cause in causes] == [["ruins"], []]


def test_another_kind_of_file_is_refused_as_heads(tmp_path):
    (tmp_path / "notes.npz").write_text("notes")
    with pytest.raises(Invalid, match=r"notes\.npz is not a file written by"):
        Heads.load(tmp_path / "notes.npz")


def test_cross_validated_accuracy_on_real_destinations(whole_data, tmp_path):
    figures = json.loads(
        Stack(tmp_path).run("evaluate", "profiler", whole_data / "photos/destinations", "--json").stdout
    )
    assert figures["mae"] <= 0.16
    assert figures["spearman"] >= 0.7
    assert all(abs(factor["bias"]) <= 0.04 for factor in figures["factors"].values())
    scenes = figures["scenes"]
    assert np.mean(list(scenes["groups"].values())) >= 0.85
    assert min(scenes["groups"].values()) >= 0.7
    assert scenes["mundane_flagged"] >= 0.9
    assert scenes["travel_flagged"] <= 0.05
    assert all(0.75 <= share <= 0.9 for share in figures["margin_coverage"].values())
