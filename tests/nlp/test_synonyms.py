import numpy as np
import pytest
from roamkin.common.arrays import unit
from roamkin.nlp.synonyms.nearest import Vocabulary, whole_words
from tokenizers import Tokenizer
from tokenizers.models import Unigram, WordPiece

from ..stack import eventually


def test_a_wordpiece_vocabulary_gives_its_own_whole_words():
    pieces = ["[UNK]", "[unused1]", "##ing", "accomm", "riad", "hotel", "the", "42", "x", "!"]
    tokenizer = Tokenizer(WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="[UNK]"))
    assert whole_words(tokenizer) == ["the", "hotel", "riad"]


def test_other_tokenizers_get_english_words():
    words = whole_words(Tokenizer(Unigram([("▁plage", -1.0), ("ción", -2.0)])))
    assert {"beach", "authenticity"} <= set(words)
    assert not {"plage", "▁plage", "ción"} & set(words)


def test_the_query_and_other_forms_of_a_word_are_left_out():
    words = ["beach", "beaches", "shore", "shores", "coast", "tax"]
    vectors = unit(np.array([[1, n / 10] for n in range(6)]))
    nearest = Vocabulary(words, vectors).nearest("Beach!", vectors[0], 2)
    assert [item.word for item in nearest] == ["shore", "coast"]
    assert nearest[0].similarity == pytest.approx(1 / 1.04**0.5, abs=1e-4)


def test_the_distribution_counts_each_pair_of_different_words_once():
    found = Vocabulary(list("abc"), np.array([[1.0, 0], [1, 0], [-1, 0]])).distribution
    assert (found.pairs, found.mean) == (3, pytest.approx(-1 / 3, abs=1e-4))
    assert (found.bins[0].share, found.bins[-1].share) == pytest.approx((2 / 3, 1 / 3))


def test_the_first_request_is_answered_with_whole_words(api):
    reply = api.get("/text/synonyms", word="Entrance")
    words = [item["word"] for item in reply["items"]]
    assert len(words) == 8
    assert {"entry", "doorway", "gate"} & set(words)
    assert not {"entrance", "entrances"} & set(words)
    assert reply["model"] == api.post("/text/embeddings", texts=["a"])["model"]


@pytest.mark.parametrize("word", ["swimming pool", "😀", "a\0b", "温泉"])
def test_any_word_or_phrase_has_neighbours(api, word):
    similarities = [item["similarity"] for item in api.get("/text/synonyms", word=word, limit=3)["items"]]
    assert len(similarities) == 3
    assert similarities == sorted(similarities, reverse=True)


def test_a_blank_word_is_refused(api):
    assert api.refusal("GET", "/text/synonyms", fields={"word": " "})[0] == 422


def test_a_job_completes_the_vocabulary_and_the_command_shows_its_distribution(api, stack):
    eventually(lambda: api.get("/text/synonyms", word="hotel")["complete"], patience=180)
    found = api.get("/text/synonyms/distribution")
    assert found["words"] > 15_000
    assert sum(item["share"] for item in found["bins"]) == pytest.approx(1)
    assert f"mean {found['mean']:.2f}" in stack.run("synonyms", "--distribution").stdout
