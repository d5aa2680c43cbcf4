import numpy as np
import pytest
import torch
from roamkin.common.progress import FileProgress
from roamkin.common.runtime import Runtime
from roamkin.nlp.encoders.backbone import Backbone
from roamkin.nlp.sentences import sentences
from roamkin.nlp.sentiment.corpora import written
from roamkin.nlp.sentiment.fitting import Example, add_adapters, fit, learned
from roamkin.nlp.sentiment.metrics import Calibration, calibration_error, macro_f1
from roamkin.nlp.sentiment.network import Network
from roamkin.nlp.sentiment.one_layer import fit_one_layer
from roamkin.nlp.sentiment.opinions import opinions
from roamkin.nlp.sentiment.reading import Reader
from roamkin.nlp.sentiment.scale import ASPECTS, class_of
from scipy.special import softmax

from .sample import tiny_encoder


@pytest.mark.parametrize(
    "parts",
    [
        ["Mr. Lee met us at 9 a.m. near St. Paul's.", " ", "It cost 4.50!!!", " ", "fine"],
        ["Stay away!", "", "They never clean."],
        ['He said "no."', " ", "We left", "\n\n", "Bad"],
        ["景色很美。", "", "人太多了！"],
        ["Très bon !", " ", "À refaire…"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(parts):
    assert sentences("".join(parts)) == parts[::2]


def test_stars_fall_into_the_published_classes():
    assert [class_of(stars) for stars in (1, 2, 2.5, 3, 3.5, 4, 5)] == [0, 0, 0, 1, 2, 2, 2]


def test_praise_and_complaint_of_one_aspect_make_a_neutral_opinion():
    mentioned, polarity = np.zeros((3, len(ASPECTS))), np.zeros((3, len(ASPECTS), 3))
    room, food = ASPECTS.index("room"), ASPECTS.index("food")
    mentioned[[0, 1], room], mentioned[[0, 2], food] = 0.9, [0.1, 0.9]
    polarity[0, :, 2] = polarity[1:, :, 0] = 1
    found = opinions([(0, 50), (51, 100), (101, 150)], mentioned, polarity)
    assert [(one.aspect, one.label) for one in found] == [("room", 1), ("food", 0)]
    assert (found[1].start, found[1].length) == (101, 49)


def test_the_metrics_match_a_case_worked_by_hand():
    scores = np.array([[0.85, 0.15], [0.85, 0.15], [0.35, 0.65], [0.35, 0.65]])
    assert macro_f1([0, 1, 1, 1], scores) == pytest.approx((2 / 3 + 4 / 5) / 2)
    assert calibration_error([0, 1, 1, 1], scores) == pytest.approx(0.35)


def test_calibration_undoes_overconfidence():
    draw = np.random.default_rng(0)
    logits = draw.normal(size=(4000, 3)) * 2
    classes = draw.multinomial(1, softmax(logits, axis=1)).argmax(1)
    assert Calibration.fit(classes, 3 * logits).weights == pytest.approx([1 / 3], abs=0.03)


@pytest.mark.parametrize("count", [2, 3])
def test_one_layer_separates_classes_far_from_the_origin(count):
    classes = np.arange(60) % count
    vectors = 50 + np.eye(3)[classes] + np.random.default_rng(0).normal(size=(60, 3)) / 10
    assert macro_f1(classes, fit_one_layer(vectors, classes).logits(vectors)) == 1


@pytest.mark.parametrize("adapters", [True, False])
def test_the_network_learns_stars_and_aspects_and_is_restored_from_what_it_learned(tmp_path, adapters):
    folder, runtime = (
        tiny_encoder(tmp_path, ["good", "bad", "bed", "soup"]),
        Runtime(torch.device("cpu"), torch.float32),
    )
    network = Network(Backbone(folder))
    if adapters:
        add_adapters(network, rank=4, first_block=0)
    examples = [
        Example(["good bed", "we went"], [5], [{"room": 2}, {}]),
        Example(["we went", "bad soup"], (1, 2), [{}, {"food": 0}]),
    ]
    fit(network, examples * 480, 3e-3, runtime, FileProgress(tmp_path / "snapshot", lambda share: None))
    good, bad = Reader(folder, learned(network), runtime).read([example.sentences for example in examples])
    assert (good.logits.argmax(), bad.logits.argmax()) == (2, 0)
    assert np.argwhere(bad.mentioned > 0.5).tolist() == [[1, ASPECTS.index("food")]]
    assert bad.polarity[1, ASPECTS.index("food")].argmax() == 0


def test_every_written_review_has_sentences_and_stars():
    reviews = list(written())
    assert len(reviews) > 2900
    assert all(one.text and 1 <= one.example.stars[0] <= 5 for one in reviews)
