import csv
import json

import numpy as np
import pytest
from PIL import Image
from roamkin.cli.main import app
from roamkin.common.problems import Invalid
from roamkin.nlp.evaluation.classification import Scores
from roamkin.nlp.evaluation.labelled import read_labelled
from typer.testing import CliRunner

from ..browser import browser_page
from .lab import documents, photo_folder, tourbert_layout

MARKUP = "</script><b id=injected>bold</b>"


def table(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_scores_match_a_case_worked_by_hand():
    # Three of the four pairs of a positive and a negative are in order. F1 is 4/5 and 2/3.
    positive = np.array([0.1, 0.4, 0.35, 0.8])
    scores = Scores.of([0, 0, 1, 1], np.column_stack([1 - positive, positive]))
    assert (scores.accuracy, scores.macro_f1, scores.auc) == pytest.approx((0.75, 11 / 15, 0.75))


@pytest.mark.parametrize(
    ("heading", "values", "labels"),
    [
        ("Rating", ("1", "3", "4,5"), ["negative", "neutral", "positive"]),
        ("label", ("-1", "0", "1"), ["negative", "neutral", "positive"]),
        ("label", ("0", "1"), ["negative", "positive"]),
        ("sentiment", ("Negative", "Positive"), ["negative", "positive"]),
    ],
)
def test_stars_and_labels_become_classes(tmp_path, heading, values, labels):
    rows = [(f"{at} text {number}", value) for at, value in enumerate(values) for number in range(30)]
    data = read_labelled(table(tmp_path / "a.csv", ("text", heading), *rows), None, 40, {})
    assert (data.labels, len(data.texts), data.fitted) == (labels, 40, 30)
    assert data.classes == [int(text[0]) for text in data.texts]


def test_no_text_is_both_fitted_and_tested(tmp_path):
    rows = [(f"text {number}", 1 + number % 2 * 4) for number in range(40)]
    fit = table(tmp_path / "fit.csv", ("text", "stars"), *rows, *rows)
    for test in (None, table(tmp_path / "test.csv", ("text", "stars"), *rows[:10])):
        data = read_labelled(fit, test, 100, {})
        assert (len(data.texts), len(set(data.texts)), data.fitted) == (40, 40, 30)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([("text", "stars"), ("Fine", "9")], 'line 2: stars "9"'),
        ([("text", "label"), ("Fine", "great")], 'line 2: label "great"'),
        ([("text", "mark"), ("Fine", "5")], "--column stars=HEADING"),
        ([("text", "stars"), ("Fine", "5")], "two classes"),
        ([("text", "stars"), ("Fine", "5"), ("Bad", "1")], "too few negative"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(tmp_path, rows, words):
    with pytest.raises(Invalid, match=words):
        read_labelled(table(tmp_path / "a.csv", *rows), None, 100, {})


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    rows = [
        (f"{MARKUP} {text}", 5 if "beach" in text else 3 if "dinner" in text else 1) for text in documents(48)
    ]
    tags = photo_folder(folder, [f"{words} {MARKUP}" for words in ["sandy beach"] * 4 + ["steep snow"] * 3])
    arguments = [
        *(tourbert_layout(folder / name, seed) for seed, name in enumerate(("one", "two"))),
        *("--reviews", table(folder / "reviews.csv", ("text", "stars"), *rows)),
        *("--photos", folder, "--tags", tags, "--word=beach", "--out", folder / "report.html", "--json"),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_DISABLE_JIT", "1")  # Compiling UMAP takes far longer than seven photos do.
        ran = CliRunner().invoke(app, ["evaluate", "nlp", *map(str, arguments)], catch_exceptions=False)
    return folder, json.loads(ran.stdout)


def test_each_encoder_is_scored(report):
    folder, (task,) = report
    assert list(task["scores"]) == [str(folder / "one"), str(folder / "two")]
    assert all(scores["auc"] > 0.9 for scores in task["scores"].values())


def test_the_projectors_files_list_the_photos_in_one_order(report):
    folder = report[0] / "report-projector"
    _, *rows = (line.split("\t") for line in (folder / "metadata.tsv").read_text().splitlines())
    vectors, sprite = np.loadtxt(folder / "tensors-2.tsv"), Image.open(folder / "sprite.jpg")
    assert sprite.size == (3 * 96, 3 * 96)
    for at, (name, tags) in enumerate(rows):
        red = sprite.getpixel((at % 3 * 96 + 48, at // 3 * 96 + 48))[0]
        assert red == pytest.approx(16 * int(name.removesuffix(".png")), abs=5)
        assert np.allclose(vectors[at], vectors[0]) == (tags == rows[0][1])
    assert 'tensor_path: "tensors-2.tsv"' in (folder / "projector_config.pbtxt").read_text()


def test_the_report_works_offline_and_shows_markup_as_text(report):
    address = (report[0] / "report.html").as_uri()
    with browser_page(address) as page:
        page.goto(address)
        page.wait_for_selector("body[data-drawn]")
        board = page.locator(".board").first
        assert "sandy" in board.locator("svg").text_content()
        board.locator(".mark-symbol.role-mark path").nth(1).click(force=True)
        board.locator("svg").get_by_text("steep").wait_for()
        assert board.locator("ol:visible li").all_inner_texts() == [f"steep snow {MARKUP}"] * 3
        page.locator(".mark-image image").last.hover()
        assert MARKUP in page.locator("#vg-tooltip-element").inner_text()
        assert page.locator("#injected").count() == 0
