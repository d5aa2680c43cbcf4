import csv
import gzip
import itertools
import json

import numpy as np
import pytest
from roamkin.nlp.sentiment.metrics import macro_f1
from roamkin.nlp.sentiment.scale import class_of

from .sample import ODD_TEXTS, PLACES, REVIEWS, load_reviews, table


def judge(api, *texts):
    return api.post("/text/sentiment", texts=texts)["items"]


def scores(api, texts):
    return np.array([list(item["scores"].values()) for item in judge(api, *texts)])


def test_plain_cases_in_several_languages_and_lengths(api):
    expected = {
        "Absolutely loved it": "positive",
        "Total waste of money": "negative",
        "Okay, nothing special": "neutral",
        "😍😍😍": "positive",
        "😡👎": "negative",
        "Accueil glacial et plats immangeables, à fuir.": "negative",
        "Ein wunderschönes Schloss, unbedingt ansehen!": "positive",
        "房间又脏又臭，再也不来了": "negative",  # noqa: RUF001
    }
    assert {
        text: item["label"] for text, item in zip(expected, judge(api, *expected), strict=True)
    } == expected


def test_every_odd_text_gets_probabilities_and_changes_no_other(api):
    texts = [review[3] for review in REVIEWS] + [" ".join(review[3] for review in REVIEWS)]
    odd = [*ODD_TEXTS, " " * 199_999 + "a"]
    together = scores(api, [*odd, *texts])
    assert together.sum(1) == pytest.approx(1, abs=1e-5)
    assert np.concatenate([scores(api, [text]) for text in texts]) == pytest.approx(
        together[len(odd) :], abs=1e-4
    )


def test_the_end_of_a_long_review_counts(api):
    opening = "We took the train there on a Tuesday and went to the second floor. " * 60
    endings = (
        "It was a wonderful, perfect stay and we loved it.",
        "It was disgusting, the worst stay ever. Avoid!",
    )
    assert [item["label"] for item in judge(api, *(opening + ending for ending in endings))] == [
        "positive",
        "negative",
    ]


def test_real_hotel_reviews_are_scored_well(api, data):
    """A guard on an eighth of the test set; benchmarks/sentiment.py gives the figure."""
    with gzip.open(data / "reviews" / "hotels-test.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))[::8]
    classes = [class_of(float(row["stars"])) for row in rows]
    assert macro_f1(classes, scores(api, [row["text"] for row in rows])) > 0.72


def test_training_needs_enough_starred_reviews(api, source):
    job = api.finish(api.post("/text/sentiment/trainings", source=source))
    assert (job["state"], "0 negative, 0 neutral, 0 positive" in job["error"]) == ("failed", True)


def test_a_better_model_serves_its_own_language_until_rolled_back(stack, api, source):
    """These guests' stars depend on what they did, which only training can know."""
    doings = {1: "parked the car in the garage", 3: "ate a bowl of soup", 5: "went swimming in the sea"}
    days = ("Monday", "Tuesday", "Friday", "Sunday", "our first day", "the last evening", "a rainy day")
    people = ("we", "my parents", "the children", "our friends", "the whole family", "my colleagues")
    rows = [
        ("a", stars, f"On {day} {who} {doings[stars]}.")
        for stars, day, who in itertools.product(doings, days, people)
    ]
    api.load("places", source, PLACES)
    load_reviews(api, source, table("place,stars,text", rows))
    probes = ("Yesterday the neighbours parked their car in the garage.", REVIEWS[3][3])
    before = judge(api, *probes)

    trained = json.loads(stack.run("train", "sentiment", "--source", source, "--json").stdout)
    try:
        assert trained["promoted"]
        english, french = judge(api, *probes)
        assert (english["label"], english["model"]) == ("negative", trained["model"])
        assert french == before[1]
        again = api.finish(api.post("/text/sentiment/trainings", source=source))["result"]
        assert (again["promoted"], again["current"]) == (False, trained["new"])
        load_reviews(api, source, table("place,stars,text", rows))
        assert len(api.get("/reviews", source=source, sentiment="negative", limit=200)["items"]) >= 40
        assert api.refusal("DELETE", f"/models/{trained['model']}")[0] == 409
        tuning = api.post("/text/sentiment/trainings", source=source, method="finetune", epochs=5)
        assert api.finish(tuning)["result"]["new"] > 0.9 > trained["current"]
    finally:
        assert api.post("/models/rollback", slot="sentiment")["model"] is None
        api.finish(api.call("DELETE", f"/sources/{source}"))
    assert judge(api, *probes) == before
    assert api.refusal("POST", "/models/rollback", json={"slot": "sentiment"})[0] == 409
