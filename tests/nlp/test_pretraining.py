import gzip
import json

import numpy as np
import pytest
import torch
from roamkin.common.problems import Invalid
from roamkin.common.runtime import Runtime
from roamkin.common.stored_files import get_file
from roamkin.nlp.encoders.backbone import Backbone, read_tokenizer
from roamkin.nlp.pretraining.corpus import read_documents, tokenise
from roamkin.nlp.pretraining.instances import NOT_ASKED, Marks, draw_batch
from roamkin.nlp.pretraining.recipe import Recipe
from roamkin.nlp.pretraining.training import pretrain
from roamkin.nlp.pretraining.vocabulary import learn_vocabulary
from roamkin.nlp.tables import ReviewRow
from safetensors.torch import load
from sqlalchemy import delete
from sqlalchemy.orm import Session
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from ..stack import eventually
from .lab import documents, tourbert_layout

CPU = Runtime(torch.device("cpu"), torch.float32)
ROUTE = "/text/encoder/pretraining"


class Interrupted:
    """Progress that stops the work once, at a given share of it."""

    def __init__(self, at=2):
        self.at, self.kept = at, None

    def restore(self):
        return self.kept

    def report(self, share, snapshot):
        if share >= self.at and not self.kept:
            self.kept = snapshot()
            raise InterruptedError


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_str(learn_vocabulary(documents(), 300))


@pytest.fixture(scope="module")
def trained(tokenizer):
    return pretrain(documents, tokenizer, None, Recipe(steps=150, batch=16, length=16), CPU, Interrupted())


def written(files, folder):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.txt", b"Nice, quiet.\r\nBad.\r\n"),
        ("lines.txt.gz", gzip.compress(b"Nice, quiet.\n\nBad.")),
        ("table.csv", b"stars;Review\n5;Nice, quiet.\n3;\n1;Bad.\n"),
        ("records.jsonl", b'{"text": "Nice, quiet."}\n{"text": "Bad."}'),
    ],
)
def test_a_corpus_is_a_table_or_plain_text(name, content):
    assert read_documents(name, content) == ["Nice, quiet.", "Bad."]


def test_blank_lines_part_documents_as_in_the_bert_repository():
    assert read_documents("corpus.txt", b"a.\nb.\n\n" * 5) == ["a.\nb."] * 5


def test_pairs_and_masks_follow_the_bert_repository():
    # A token is its own place in the corpus: 50 documents of 20 sentences of 5 tokens, from 100 on.
    texts = [
        "\n".join(" ".join(map(str, range(at, at + 5))) for at in range(start, start + 100, 5))
        for start in range(100, 5100, 100)
    ]
    corpus = tokenise(texts, lambda sentences: [list(map(int, one.split())) for one in sentences])
    batch = draw_batch(corpus, Marks(1, 2, 3, 5100), 1500, 64, np.random.default_rng(0))
    asked = batch.answers != NOT_ASKED
    assert asked.sum() / batch.present.sum() == pytest.approx(0.15, abs=0.01)
    assert (batch.ids[asked] == 3).mean() == pytest.approx(0.8, abs=0.02)
    assert (batch.ids == batch.answers)[asked].mean() == pytest.approx(0.1, abs=0.02)
    assert batch.answers[asked].min() >= 100
    assert batch.is_random.mean() == pytest.approx(0.5, abs=0.04)
    whole = np.where(asked, batch.answers, batch.ids)
    for ids, segments, is_random in zip(whole, batch.segments, batch.is_random, strict=True):
        first, second = (ids[(segments == side) & (ids >= 100)] for side in (0, 1))
        assert ids[0] == 1
        assert ids[len(first) + 1] == ids[len(first) + len(second) + 2] == 2
        assert (first[0] // 100 != second[0] // 100) == is_random
        assert is_random or first[-1] < second[0]


def test_a_tiny_bert_learns_to_beat_word_frequencies(trained):
    _, figures = trained
    assert figures["after"]["masked_loss"] < figures["baseline"]["masked_loss"] - 0.5
    assert figures["after"]["masked_accuracy"] > 2 * figures["baseline"]["masked_accuracy"]
    assert figures["before"]["masked_loss"] == pytest.approx(np.log(figures["vocabulary"]), abs=0.3)


def test_transformers_and_the_service_read_the_result_alike(trained, tmp_path):
    folder = written(trained[0], tmp_path)
    tokenizer, backbone = AutoTokenizer.from_pretrained(folder), Backbone(folder)
    assert tokenizer.tokenize(f"The SANDY {tokenizer.mask_token}") == ["the", "sandy", "[MASK]"]
    theirs = AutoModel.from_pretrained(folder)(**tokenizer("Sandy beach", return_tensors="pt"))
    ours = backbone([backbone.framed(backbone.tokens(["Sandy beach"])[0])])
    assert torch.allclose(ours, theirs.last_hidden_state[0], atol=1e-4)
    assert backbone.window == 16


def test_an_interrupted_training_ends_with_the_same_weights(tokenizer):
    job = (documents, tokenizer, None, Recipe(steps=6, batch=4, length=16), CPU)
    progress = Interrupted(0.5)
    with pytest.raises(InterruptedError):
        pretrain(*job, progress)
    assert pretrain(*job, progress) == pretrain(*job, Interrupted())


def test_a_checkpoint_in_tourberts_layout_is_continued(tmp_path):
    folder = tourbert_layout(tmp_path / "tourbert", seed=1)
    recipe = Recipe(checkpoint="tourbert", steps=5, batch=4, length=16)
    files, figures = pretrain(documents, read_tokenizer(folder), folder, recipe, CPU, Interrupted())
    name = "bert.encoder.layer.0.output.dense.weight"
    moved = load(files["model.safetensors"])[name] - torch.load(folder / "pytorch_model.bin")[name]
    assert 0 < moved.abs().max() < 1e-3
    assert figures["after"]["masked_loss"] < figures["before"]["masked_loss"]
    assert files["vocab.txt"].split() == (folder / "vocab.txt").read_bytes().split()


def test_copies_of_one_text_are_too_small_a_corpus(tokenizer):
    with pytest.raises(Invalid, match="too small"):
        pretrain(lambda: ["No comment"] * 60, tokenizer, None, Recipe(), CPU, Interrupted())


def test_the_papers_method_is_bert_base_unless_told_otherwise():
    recipe = Recipe(method="paper", batch=64)
    assert (recipe.size, recipe.steps, recipe.vocabulary, recipe.batch) == ("base", 1_000_000, 30_522, 64)


@pytest.mark.parametrize(
    ("form", "status", "words"),
    [
        ({"checkpoint": "/srv/models/bert"}, 422, "checkpoint"),
        ({"checkpoint": "encoder-00000000"}, 404, "no encoder"),
        ({"checkpoint": "veroman/TourBERT", "size": "base"}, 422, "its own size"),
        ({"file": ("a.txt", b"a"), "city": "Rome"}, 422, "cannot go with a file"),
    ],
)
def test_a_faulty_request_is_refused_at_once(api, form, status, words):
    refusal = api.refusal("POST", ROUTE, fields=form)
    assert refusal[0] == status
    assert words in refusal[1]


def test_a_cancelled_job_resumes_with_its_vocabulary_and_can_be_continued(stack, api, database, tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(documents()))
    form = {"file": (corpus.name, corpus.read_bytes()), "steps": 100, "batch": 4, "length": 16}
    job = api.call("POST", ROUTE, fields=form)
    eventually(lambda: api.get(f"/jobs/{job['id']}")["progress"] > 0)
    api.post(f"/jobs/{job['id']}/cancel")
    with Session(database) as db:
        vocabulary = json.loads(get_file(db, job["id"], "tokenizer.json"))["model"]["vocab"]
    first = api.finish(api.post(f"/jobs/{job['id']}/resume"))["result"]
    assert first["steps"] == 100
    assert not api.get(f"/models/{first['model']}")["serving"]

    options = ("--from", first["model"], "--steps=2", "--length=16", "--out", tmp_path / "out", "--json")
    second = json.loads(stack.run("train", "encoder", corpus, *options).stdout)
    assert second["before"] == first["after"]
    assert AutoTokenizer.from_pretrained(tmp_path / "out").get_vocab() == vocabulary
    for result in (first, second):
        api.call("DELETE", f"/models/{result['model']}")


def test_only_the_stored_reviews_in_scope_are_read(api, database, source):
    rows = [
        ReviewRow(id=f"{source}:{at}", source=source, place=f"{source}:{'ab'[at < 300]}", text=text)
        for at, text in enumerate(documents())
    ]
    with Session(database) as db, db.begin():
        db.add_all(rows)
    job = api.finish(api.call("POST", ROUTE, fields={"place": f"{source}:b", "steps": 1, "length": 16}))
    with database.begin() as connection:
        connection.execute(delete(ReviewRow).where(ReviewRow.source == source))
    assert job["result"]["documents"] + job["result"]["held_out"] == 300
    api.call("DELETE", f"/models/{job['result']['model']}")
    assert "No stored review" in api.finish(api.call("POST", ROUTE, fields={"source": source}))["error"]
