import random

import numpy as np
import pytest
from roamkin.nlp.topics.clusters import find_topics
from roamkin.nlp.topics.words import WordCounts, words_of

SUBJECTS = ["pool", "breakfast", "parking", "museum"]


def planted(each=12):
    """Texts on four subjects, whose vectors lie around four corners."""
    texts = [f"The hotel and the {subject}, {n}" for subject in SUBJECTS for n in range(each)]
    noise = np.random.default_rng(1).normal(0, 0.03, (len(texts), 16))
    return texts, np.eye(16)[np.repeat(range(4), each)] + noise


def telling(*texts):
    counts = WordCounts.of(texts)
    return [{counts.words[at] for at in row.indices} for row in counts.telling]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_silhouette_finds_the_planted_topics(method):
    texts, vectors = planted()
    found = find_topics(texts, vectors, method)
    assert [topic.size for topic in found.topics] == [12] * 4
    assert max(found.trials, key=lambda trial: trial.silhouette).k == 4
    for number, topic in enumerate(found.topics):
        (subject,) = set(topic.words) - {"hotel"}
        counts = {item.word: (item.in_topic, item.overall) for item in topic.frequencies}
        assert counts == {subject: (12, 12), "hotel": (12, 48)}
        assert topic.examples == [texts[at] for at in topic.example_indices]
        assert [subject in text for text in topic.examples] == [True] * 10
        assert [at == number for at in found.assignments] == [subject in text for text in texts]


def test_the_default_leads_with_what_sets_a_topic_apart_and_the_paper_with_the_commonest_word():
    texts, vectors = planted()
    texts = [f"{text} hotel" for text in texts]
    assert {topic.words[0] for topic in find_topics(texts, vectors).topics} == set(SUBJECTS)
    assert {topic.words[0] for topic in find_topics(texts, vectors, "paper").topics} == {"hotel"}


def test_examples_start_at_the_centre_and_the_map_keeps_distances():
    vectors = np.array([[0, 0], [1, 0], [3, 0], [100, 0], [101, 0], [103, 0]], float)
    first, second = find_topics(list("abcdef"), vectors, "paper").topics
    assert sorted([first.examples, second.examples]) == [list("bac"), list("edf")]
    assert (abs(first.x - second.x), first.y, second.y) == pytest.approx((100, 0, 0), abs=0.01)


def test_the_order_of_the_texts_makes_no_difference():
    texts = [f"text {n}" for n in range(90)]
    vectors = np.random.default_rng(2).normal(size=(90, 8))
    order = random.Random(3).sample(range(90), 90)
    one, other = find_topics(texts, vectors), find_topics([texts[at] for at in order], vectors[order])
    assert [one.assignments[at] for at in order] == other.assignments
    for topic, same in zip(one.topics, other.topics, strict=True):
        assert topic.model_dump(exclude={"example_indices"}) == same.model_dump(exclude={"example_indices"})


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("count", range(6))
def test_up_to_five_texts_are_one_topic(count, method):
    texts, vectors = planted()
    found = find_topics(texts[::8][:count], vectors[::8][:count], method)
    assert [topic.size for topic in found.topics] == [count][:count]
    assert found.silhouette is None


def test_sixty_copies_are_one_topic_with_one_example():
    texts = ["no comment", "No comment.", "NO COMMENT!"] * 20
    (topic,) = find_topics(texts, np.eye(3)[[0, 1, 2] * 20], k=5).topics
    assert (topic.size, topic.words, len(topic.examples)) == (60, ["comment"], 1)


def test_texts_with_one_vector_are_one_topic():
    assert len(find_topics([f"text {n}" for n in range(20)], np.ones((20, 4))).topics) == 1


def test_blank_texts_are_in_no_topic():
    found = find_topics(["", " \n", "\0", "😀", "12"], np.eye(5))
    assert found.assignments == [None, None, None, 0, 0]
    assert found.topics[0].words == ["😀"]


def test_each_text_loses_the_stop_words_of_its_own_language():
    assert telling(
        "The sea wasn't far and we had a car",
        "L'hôtel est près de la plage et il y a une piscine",
        "Das Zimmer war sehr sauber und die Lage ist ruhig",
        "Номер был очень чистый и тихий",
    ) == [
        {"sea", "far", "car"},
        {"hôtel", "près", "plage", "piscine"},
        {"zimmer", "sauber", "lage", "ruhig"},
        {"номер", "чистый", "тихий"},
    ]


def test_chinese_and_japanese_are_cut_into_words():
    assert words_of("房间很干净，wifi免费") == ["房间", "很", "干净", "wifi", "免费"]  # noqa: RUF001
    assert telling("ホテルの朝食はとても豪華でした") == [{"ホテル", "朝食", "豪華"}]
