"""An encoder's files cannot make the server read, fetch or allocate what their author likes."""

import json
import zipfile

import pytest
from roamkin.common.problems import Invalid
from roamkin.nlp.encoders.backbone import Backbone, read_config

from ..crawl.loopback import Loopback
from .lab import tourbert_layout


@pytest.fixture
def folder(tmp_path):
    return tourbert_layout(tmp_path / "encoder")


def configure(folder, **settings):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))


@pytest.mark.parametrize("setting", ["vocab", "init_inputs", "vocab_file", "tokenizer_file"])
def test_a_tokenizer_reads_no_file_outside_its_folder(folder, tmp_path, setting):
    (outside := tmp_path / "secret.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nhidden")
    value = [str(outside)] if setting == "init_inputs" else str(outside)
    (folder / "tokenizer_config.json").write_text(json.dumps({setting: value}))
    if setting.endswith("_file"):
        assert "hidden" not in Backbone(folder).tokenizer.get_vocab()
    else:
        with pytest.raises(Invalid, match=setting):
            Backbone(folder)


def test_no_kernel_is_taken_from_elsewhere(folder):
    configure(folder, attn_implementation="someone/kernel", _attn_implementation="someone/kernel")
    assert read_config(folder)._attn_implementation is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"num_hidden_layers": 10**6}, "3,000,000,000 parameters"),
        ({"vocab_size": 10**9}, "3,000,000,000 parameters"),
        ({"text_config": {"model_type": "bert"}}, "text_config"),
        ({"notes": "x" * 2**24}, "16,777,216 bytes"),
    ],
)
def test_a_configuration_that_asks_too_much_is_refused(folder, settings, cause):
    configure(folder, **settings)
    with pytest.raises(Invalid, match=cause):
        Backbone(folder)


def test_weights_that_swell_when_unpacked_are_refused(folder):
    with zipfile.ZipFile(folder / "pytorch_model.bin", "w", zipfile.ZIP_DEFLATED) as weights:
        weights.writestr("archive/data/0", bytes(2**20))
    with pytest.raises(Invalid, match="when unpacked"):
        Backbone(folder)


def test_no_route_takes_an_address_or_a_path_for_an_encoder(api, folder):
    with Loopback() as server:
        for name in (f"{server.url}/bert", str(folder), folder.as_uri(), "../encoder", "a/../b", "~/encoder"):
            assert api.refusal("POST", "/text/encoder", json={"name": name})[0] == 422
            assert api.refusal("POST", "/text/encoder/pretraining", fields={"checkpoint": name})[0] == 422
            assert (
                api.refusal("POST", "/cluster-studies", json={"title": "A", "encoders": [name, "b"]})[0]
                == 422
            )
            part = {"name": f"{name}/config.json", "file": ("part", b"{}")}
            assert api.refusal("PUT", "/text/encoder/uploads/any", fields=part)[0] == 422
        assert not server.requests


def test_a_part_of_an_upload_has_a_limit(api):
    part = {"name": "config.json", "file": ("part", bytes(16 * 2**20 + 1))}
    assert "16,777,216 bytes" in api.refusal("PUT", "/text/encoder/uploads/any", fields=part)[1]
