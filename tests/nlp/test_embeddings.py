import numpy as np
import pytest


def embed(api, texts, **options):
    return np.array(
        [item["vector"] for item in api.post("/text/embeddings", texts=texts, **options)["items"]]
    )


def test_a_translation_is_closer_than_another_subject(api):
    beach, plage, museum = embed(
        api, ["a quiet sandy beach", "une plage de sable tranquille", "an art museum"], encoder="sentence"
    )
    assert beach @ plage > 0.8 > 0.4 > beach @ museum


def test_every_text_in_a_batch_gets_a_unit_vector(api):
    vectors = embed(api, ["", "🏖️", "nul\0byte", "word " * 20_000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 4, abs=1e-3)


def test_a_text_gets_the_same_vector_alone_and_among_longer_ones(api):
    assert embed(api, ["a castle"])[0] @ embed(api, ["a long walk " * 30, "a castle"])[1] > 0.99999


def test_too_many_texts_are_refused(api):
    assert api.refusal("POST", "/text/embeddings", json={"texts": ["a"] * 257})[0] == 422
    assert api.refusal("POST", "/text/embeddings", json={"texts": ["a" * 200_000] * 11})[0] == 422


def test_half_an_emoji_is_answered(api):
    reply = api.call(
        "POST",
        "/text/embeddings",
        body=rb'{"texts": ["fun \ud83d", "fun "]}',
        headers={"Content-Type": "application/json"},
    )
    assert reply["items"][0] == reply["items"][1]
