import json
import shutil

import numpy as np
import pytest
import torch
from roamkin.common.arrays import unit
from roamkin.common.problems import Invalid
from roamkin.common.runtime import Runtime
from roamkin.nlp.encoders.backbone import Backbone
from roamkin.nlp.encoders.embedding import Encoder
from roamkin.nlp.encoders.files import files_in
from roamkin.nlp.encoders.sources import folder_named
from roamkin.nlp.models import TOURBERT
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer, DistilBertConfig, DistilBertModel

from .sample import REVIEWS, tiny_encoder

FP32 = Runtime(torch.device("cpu"), torch.float32)
TEXTS = ["Lovely VIEW", "a room", "a pool", REVIEWS[0][3][:55]]


@torch.inference_mode()
def by_transformers(folder, texts):
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    inputs = [tokenizer(text, return_tensors="pt") for text in texts]
    return unit(np.array([model(**one).last_hidden_state[0].mean(0).numpy() for one in inputs]))


def test_a_folder_in_tourberts_layout_gives_berts_own_vectors(tmp_path):
    """Three files: a bare configuration, a vocabulary, and a pickle that holds the pretraining heads too."""
    bert = folder_named("google-bert/bert-base-uncased")
    config = json.loads((bert / "config.json").read_bytes())
    (tmp_path / "config.json").write_text(
        json.dumps({key: config[key] for key in config if key != "model_type"})
    )
    vocabulary = AutoTokenizer.from_pretrained(bert).get_vocab()
    (tmp_path / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)), "utf-8")
    torch.save(load_file(bert / "model.safetensors"), tmp_path / "pytorch_model.bin")
    assert tuple(path.name for path in files_in(tmp_path)) == TOURBERT.files

    texts = [*TEXTS, " ".join(review[3] for review in REVIEWS)]
    encoder = Encoder(Backbone(tmp_path), Runtime.best())
    vectors = encoder.encode(texts)
    assert (vectors * by_transformers(bert, texts)).sum(1).min() > 0.999
    assert np.concatenate([encoder.encode([text]) for text in texts]) == pytest.approx(vectors, abs=1e-5)
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_texts_laid_end_to_end_do_not_see_each_other(tmp_path, architecture):
    tiny_encoder(tmp_path)
    if architecture == "distilbert":
        DistilBertModel(
            DistilBertConfig(vocab_size=61, dim=32, hidden_dim=64, n_heads=2, n_layers=1)
        ).save_pretrained(tmp_path)
    assert Encoder(Backbone(tmp_path), FP32).encode(TEXTS) == pytest.approx(
        by_transformers(tmp_path, TEXTS), abs=1e-5
    )


def test_parameters_keep_the_order_in_which_snapshots_of_training_hold_them(tmp_path):
    block = Backbone(tiny_encoder(tmp_path)).body.blocks[0]
    assert [name for name, _ in block.named_children()] == ["qkv", "mix", "mix_norm", "up", "down", "norm"]


def test_a_long_text_is_read_to_its_end(tmp_path):
    encoder = Encoder(Backbone(tiny_encoder(tmp_path)), FP32)
    texts = ["a " * 500 + "b " * 100, "a " * 500 + "c " * 100]
    assert not np.allclose(*encoder.encode(texts), atol=1e-3)
    assert np.allclose(*encoder.encode(texts, whole=False))


def test_a_folder_that_lacks_a_part_is_refused(tmp_path):
    (tiny_encoder(tmp_path) / "vocab.txt").unlink()
    with pytest.raises(Invalid, match="lacks a vocabulary"):
        files_in(tmp_path)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu(tmp_path):
    on_gpu = Encoder(Backbone(tiny_encoder(tmp_path)), Runtime(torch.device("cuda"), torch.float16))
    assert (on_gpu.encode(TEXTS) * by_transformers(tmp_path, TEXTS)).sum(1).min() > 0.999
