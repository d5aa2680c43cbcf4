"""Texts in other languages. The heads were fitted on English alone."""

# ruff: noqa: RUF001

import json

import numpy as np
import pytest
from roamkin.common.arrays import Encoded, unit
from roamkin.common.factors import FACTORS
from roamkin.common.runtime import Runtime
from roamkin.nlp.encoders.loaded import sentence_vectors
from roamkin.nlp.models import SENTENCE_ENCODER
from roamkin.profiler.fitting import fit_bridge
from roamkin.profiler.heads import Heads
from roamkin.profiler.models import clip_model
from roamkin.profiler.profiler import Profiler

from ..stack import Stack

WISHES = [
    ("하루 종일 해변에서 일광욕을 하고 싶어요", "sun_chillout", "beach"),
    ("Sabaha kadar gece kulüplerinde dans etmek istiyorum", "action_fun", "club"),
    ("Тихий лес вдали от города", "nature_recreation", "forest"),
    ("高級レストランでワインを味わいたい", "culture_indulgence", "wine"),
]
CATALOGUE = """id,name,type,description
1,은모래,attraction,고운 모래와 따뜻한 바닷물이 있어 해수욕과 일광욕을 즐기기 좋은 해변이다.
2,Yıldız,attraction,Sabaha kadar tekno müzikle dans edilen kalabalık bir gece kulübü.
3,Заречье,attraction,Тихий заповедный лес с озёрами и редкими птицами вдали от дорог.
"""


@pytest.fixture(scope="module")
def profiler():
    heads = Heads.load()
    clip_model(heads.encoder).download()
    return Profiler(heads, Runtime.best())


@pytest.fixture(scope="module")
def score(profiler):
    SENTENCE_ENCODER.download()
    embed = sentence_vectors
    return lambda *texts: profiler.score_texts(texts, embed(texts))


def strongest(factors):
    return max(factors, key=factors.get)


@pytest.mark.parametrize(
    "text",
    [
        "museums",
        "hiking",
        "a casino",
        "Pizza Express (restaurant).",
        "Musée d'Orsay. Impressionist paintings in a former railway station.",
        "Gyeongbokgung (경복궁). The largest of the royal palaces.",
        "🏖️🍹",
        "",
    ],
)
def test_short_english_and_english_with_foreign_names_is_english(profiler, text):
    assert profiler.encoder.legibility.of([text]).tolist() == [1]


@pytest.mark.parametrize(
    "text",
    [
        "plage",
        "müzeler",
        "해변",
        "Ein Hotel in der Stadt mit Pool und Bar",
        "Grand Palace (hotel). Un hotel en el centro de la ciudad con piscina y bar.",
    ],
)
def test_other_languages_are_not_english_even_with_english_words(profiler, text):
    assert profiler.encoder.legibility.of([text])[0] <= 0.5


def test_clip_is_spared_a_script_that_it_cannot_read(profiler):
    assert profiler.encoder.legibility.of(
        ["해변", "Заречье (hotel). Тихий дом в сосновом лесу"]
    ).tolist() == [0, 0]


def test_the_bridge_learns_a_mapping_that_holds_for_unseen_vectors():
    random = np.random.default_rng(0)
    meanings = unit(random.normal(size=(400, 6)))
    clip = 3 + meanings @ random.normal(size=(6, 10))
    crossed = fit_bridge(meanings[:300], "a model", clip[:300]).cross(meanings[300:])
    assert (unit(crossed - 3) * unit(clip[300:] - 3)).sum(axis=1).min() > 0.98


def test_the_shipped_bridge_starts_from_the_sentence_encoder_in_use():
    assert Heads.load().bridge.meaning_model == SENTENCE_ENCODER.name


@pytest.mark.parametrize(("text", "factor", "concept"), WISHES)
def test_a_foreign_text_gets_factors_and_concepts(score, text, factor, concept):
    scored = score(text)
    assert FACTORS[np.argmax(scored["factors"][0])] == factor
    assert concept in " ".join(scored["concepts"][0])


@pytest.mark.parametrize("word", ["plage", "playa", "해변"])
def test_one_foreign_word_gets_factors(score, word):
    assert FACTORS[np.argmax(score(word)["factors"][0])] == "sun_chillout"


def test_english_is_scored_by_clip_whatever_else_is_in_the_batch(profiler, score):
    english, korean = "Roman ruins on a quiet hill", WISHES[0][0]
    first, second, third = score(korean, english, korean)["factors"]
    assert second == pytest.approx(
        profiler.heads.text.factors(profiler.encoder.texts([english]))[0], abs=1e-4
    )
    assert first == pytest.approx(third, abs=0.01)
    assert first == pytest.approx(score(korean)["factors"][0], abs=0.02)


def test_another_models_vectors_never_cross_the_bridge(profiler):
    texts = [WISHES[0][0]]
    scored = profiler.score_texts(texts, Encoded(np.ones((1, 5)), "another model"))
    assert scored["factors"] == profiler.heads.text.factors(profiler.encoder.texts(texts)).tolist()


def test_a_profile_is_made_from_a_foreign_sentence(api):
    for text, factor, _ in WISHES:
        assert strongest(api.post("/profiles/text", text=text)["factors"]) == factor


def test_foreign_descriptions_get_factors_and_answer_a_wish_in_another_language(api, source):
    api.load("places", source, CATALOGUE)
    places = api.get("/places", source=source)["items"]
    assert {place["name"]: strongest(place["factors"]) for place in places} == {
        "은모래": "sun_chillout",
        "Yıldız": "action_fun",
        "Заречье": "nature_recreation",
    }
    for wish, name in (("Je veux bronzer au bord de la mer", "은모래"), ("我想通宵跳舞", "Yıldız")):
        assert api.post("/recommendations", source=source, text=wish)["items"][0]["name"] == name


def test_held_out_translations_beat_clip_alone_and_english_is_no_worse(whole_data, tmp_path):
    command = ("evaluate", "languages", "--wikivoyage", whole_data / "wikivoyage/places.csv.gz", "--json")
    figures = json.loads(Stack(tmp_path).run(*command).stdout)
    assert figures["english"]["served"]["mae"] <= figures["english"]["clip_alone"]["mae"] + 0.002
    english = figures["languages"].pop("en")
    for language in figures["languages"].values():
        assert language["served"]["mae"] <= english["served"]["mae"] + 0.06
        assert language["served"]["mae"] < language["clip_alone"]["mae"]
        assert language["description_found"] >= 0.65
