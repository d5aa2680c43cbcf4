import io
import json

import pytest
from PIL import Image
from sqlalchemy import text

from .test_reviews import internal, review  # noqa: F401

FOOD = [f"The breakfast had {dish}." for dish in ("eggs", "bacon", "fruit", "pancakes", "toast", "cheese")]
NOISE = [f"Loud noise from the {cause} kept us awake." for cause in ("street", "bar", "lift", "road", "club")]


def result(api, job):
    job = api.finish(job)
    assert job["state"] == "done", job
    return job["result"]


def topics(api, **body):
    return result(api, api.post("/text/topics", **body))


@pytest.fixture
def service(request):
    return request.getfixturevalue("internal")


@pytest.fixture
def reviewed(service, source):
    liked = [review(source, n, text=words, stars=5, user=f"{source}:{n}") for n, words in enumerate(FOOD)]
    disliked = [review(source, 10 + n, text=words, stars=1 + n % 2) for n, words in enumerate(NOISE)]
    assert service("reviews", reviews=liked + disliked).status == 200
    return f"{source}:a"


def test_a_client_gets_the_topics_of_its_texts_and_no_other_client_does(api, source):
    client = api.client(sources=[source], user_source=source)
    job = client.post("/text/topics", texts=FOOD + NOISE)
    found = result(client, job)
    assert (found["topics"][0]["words"][0], found["topics"][0]["size"]) == ("breakfast", 6)
    assert sorted(found["topics"][1]["examples"]) == sorted(NOISE)
    assert found["model"] == api.post("/text/embeddings", texts=["a"])["model"]
    assert topics(api, texts=(FOOD + NOISE)[::-1])["assignments"] == found["assignments"][::-1]
    stranger = api.client(sources=[source], user_source=f"{source}-other")
    assert stranger.refusal("GET", f"/jobs/{job['id']}")[0] == 404


def test_odd_texts_fail_nothing(api):
    found = topics(api, texts=["", "😀", "a\0b", "\0", "the sea " * 10_000, *FOOD])
    assert [at is None for at in found["assignments"]] == [True, False, False, True] + [False] * 7
    assert topics(api, texts=[])["topics"] == []


@pytest.mark.parametrize("body", [{}, {"texts": ["a"], "city": "Paris"}, {"texts": ["a"] * 20_001}])
def test_a_request_needs_texts_or_filters_and_not_too_many(api, body):
    status, detail = api.refusal("POST", "/text/topics", json=body)
    assert (status, "texts" in detail) == (422, True)


def test_a_places_page_gets_the_same_topics_as_the_job(api, source, reviewed):
    found = topics(api, place=reviewed)
    assert [(topic["size"], topic["stars"]) for topic in found["topics"]] == [(6, 5), (5, 1.4)]
    assert api.get(f"/places/{reviewed}/topics") == found
    stranger = api.client(sources=[f"{source}-other"])
    assert topics(stranger, place=reviewed)["total"] == 0
    assert stranger.refusal("GET", f"/places/{reviewed}/topics")[0] == 404


def test_a_result_stops_quoting_a_review_that_is_erased(api, service, source, reviewed):
    job = api.post("/text/topics", source=source)
    assert "pancakes" in json.dumps(result(api, job))
    service("forget", user=f"{source}:3")
    after = result(api, job)
    assert all(word["example_ids"] for topic in after["topics"] for word in topic["frequencies"])
    assert "pancakes" not in json.dumps(after)
    assert sorted(after["topics"][0]["examples"]) == sorted(FOOD[:3] + FOOD[4:])
    service("forget", source=source)
    assert [topic["examples"] + topic["words"] for topic in result(api, job)["topics"]] == [[], []]


def test_purging_a_site_takes_the_texts_that_it_sent(api, source):
    job = api.client(user_source=source).post("/text/topics", texts=FOOD)
    assert result(api, job)["topics"]
    api.finish(api.call("DELETE", f"/sources/{source}"))
    assert api.get(f"/jobs/{job['id']}")["result"] is None


def test_photos_are_grouped_by_their_concepts_and_not_kept(api, database):
    def picture(colour):
        Image.new("RGB", (300, 300), colour).save(file := io.BytesIO(), "PNG")
        return "pictures", ("private-name.png", file.getvalue())

    job = api.call("POST", "/text/topics/pictures", fields=[picture("black"), picture("green")] * 3)
    found = result(api, job)
    assert sorted(topic["example_indices"] for topic in found["topics"]) == [[0, 2, 4], [1, 3, 5]]
    with database.connect() as db:
        row = db.scalar(text("SELECT jobs::text FROM common.jobs WHERE id = :id"), {"id": job["id"]})
    assert "private-name" not in row
    broken = [("pictures", ("notes.jpg", b"not a picture"))]
    assert "notes.jpg" in api.refusal("POST", "/text/topics/pictures", fields=broken)[1]


def test_the_command_prints_a_files_topics(stack, tmp_path):
    (file := tmp_path / "texts.txt").write_text("\r\n".join(FOOD + NOISE))
    assert "breakfast" in stack.run("topics", "--texts", str(file)).stdout
