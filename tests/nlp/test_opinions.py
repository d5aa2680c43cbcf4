import uuid

import pytest

from .sample import PLACES, REVIEWS, load_reviews, table, tiny_encoder


@pytest.fixture(scope="module")
def source(api):
    source = f"test-{uuid.uuid4().hex[:8]}"
    api.load("places", source, PLACES)
    load_reviews(api, source, table("place,date,stars,text", REVIEWS))
    return source


@pytest.fixture(scope="module")
def site(api, source):
    return api.client(sources=[source])


def texts(site, **query):
    return [review["text"] for review in site.get("/reviews", **query)["items"]]


def test_aspects_are_counted_and_quoted(site, source):
    summary = site.get(f"/places/{source}:a/opinions")
    assert (summary["reviews"], summary["stars"]) == (4, 3.25)
    assert summary["sentiment"] == {"negative": 2, "neutral": 0, "positive": 2, "count": 4, "score": 0}
    aspects = {one["aspect"]: one for one in summary["aspects"]}
    assert (
        aspects["service"]["positive"],
        aspects["service"]["score"],
        aspects["service"]["similar_score"],
    ) == (2, 1, -1)
    assert [quote["text"] for quote in aspects["food"]["praise"]] == ["We had a delicious breakfast."]
    assert [quote["text"] for quote in aspects["cleanliness"]["complaints"]] == [
        "The bathroom was filthy, with mould everywhere."
    ]
    assert aspects["noise"]["negative"] == 1
    assert {place["name"] for place in summary["similar"]} == {"Hotel b", "Hotel c"}


def test_opinions_are_followed_over_time(site, source):
    periods = site.get(f"/places/{source}:a/opinions", period="year", similar=0)["over_time"]
    assert [(one["start"], one["sentiment"]["score"]) for one in periods] == [
        ("2024-01-01", 1),
        ("2025-01-01", -1),
    ]
    assert site.get(f"/places/{source}:a/opinions", since="2025-01-01")["reviews"] == 1


def test_a_place_without_reviews_has_an_empty_summary_and_a_hidden_one_none(api, site, source):
    api.load("places", f"{source}-other", "id,name,type\n1,Inn,hotel\n")
    empty = api.get(f"/places/{source}-other:1/opinions")
    assert (empty["reviews"], empty["aspects"], empty["sentiment"]["score"]) == (0, [], None)
    assert site.refusal("GET", f"/places/{source}-other:1/opinions")[0] == 404


def test_reviews_are_found_by_meaning_across_languages(site):
    assert texts(site, q="too loud at night to sleep", limit=1) == [REVIEWS[3][3]]
    first = site.get("/reviews", q="somewhere to swim", limit=4)
    assert first["items"][0]["text"] == REVIEWS[5][3]
    rest = texts(site, q="somewhere to swim", cursor=first["next"])
    assert sorted([review["text"] for review in first["items"]] + rest) == sorted(
        review[3] for review in REVIEWS
    )


def test_reviews_are_filtered_by_what_they_say_and_where(site):
    assert texts(site, aspect="service", sentiment="negative") == [REVIEWS[4][3]]
    assert texts(site, city="split") == [REVIEWS[5][3]]
    assert texts(site, language="fr") == [REVIEWS[3][3]]


def test_recommendations_quote_praise_when_asked(site, source):
    quotes = {
        place["id"]: place["quote"]
        for place in site.post("/recommendations", text="hotel", quotes=True)["items"]
    }
    assert (quotes[f"{source}:a"]["aspect"], quotes[f"{source}:b"]) == ("service", None)
    assert quotes[f"{source}:a"]["text"] in REVIEWS[0][3] + REVIEWS[1][3]


def test_the_commands_show_them(stack, source):
    assert "- The bathroom was filthy" in stack.run("reviews", "summary", f"{source}:a").stdout
    assert "sauna" in stack.run("reviews", "search", "pool", "--place", f"{source}:c").stdout


def test_a_stand_in_encoder_is_owned_up_to(stack, api):
    status = api.get("/text/status")
    assert api.post("/text/embeddings", texts=["a"])["model"] == status["encoder"]
    if status["encoder"] != "veroman/TourBERT":
        assert status["encoder"].endswith("(standing in for veroman/TourBERT)")
        assert "roamkin encoder use veroman/TourBERT" in status["notice"]
        assert status["notice"] in (stack.folder / "launcher.log").read_text()


def test_the_encoder_is_switched_to_a_folder_and_back(stack, api, site, tmp_path):
    before = site.get("/reviews", q="a pool")
    assert "now serves" in stack.run("encoder", "use", tiny_encoder(tmp_path / "tiny")).stdout
    try:
        found = site.get("/reviews", q=REVIEWS[2][3])
        assert found["model"].startswith("tiny (encoder-")
        assert (len(found["items"]), found["items"][0]["text"]) == (len(REVIEWS), REVIEWS[2][3])
        for encoder, width in (("review", 32), ("sentence", 384)):
            assert (
                len(api.post("/text/embeddings", texts=["a"], encoder=encoder)["items"][0]["vector"]) == width
            )
    finally:
        assert api.finish(api.post("/models/rollback", slot="encoder")["job"])["state"] == "done"
    assert site.get("/reviews", q="a pool") == before


def test_a_broken_encoder_never_serves(stack, api, tmp_path):
    before = api.get("/text/status")["encoder"]
    (tiny_encoder(tmp_path) / "model.safetensors").write_bytes(b"cut short")
    assert "does not load as a text encoder" in stack.run("encoder", "use", tmp_path).stderr
    assert api.refusal("POST", "/text/encoder", json={"name": str(tmp_path)})[0] == 422
    assert api.get("/text/status")["encoder"] == before
