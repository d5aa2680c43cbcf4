import pytest
import urllib3
from roamkin.common.callers import Caller
from roamkin.common.peers import CALLER_HEADER


@pytest.fixture
def internal(stack):
    url, token = stack.setting("nlp_url"), stack.setting("service_token")

    def post(route, role="service", **body):
        headers = {"Authorization": f"Bearer {token}", CALLER_HEADER: Caller(role=role).model_dump_json()}
        return urllib3.request("POST", f"{url}/internal/{route}", json=body, headers=headers)

    return post


def review(source, number, **fields):
    return {"id": f"{source}:{number}", "source": source, "place": f"{source}:a", "text": "Good.", **fields}


def numbers(api, place):
    return [int(item["id"].split(":")[1]) for item in api.get("/reviews", place=place)["items"]]


def test_storing_again_changes_only_what_changed(internal, source):
    first = [review(source, 1), review(source, 2, date="2026-01-02"), review(source, 2, date="2026-01-02")]
    assert internal("reviews", reviews=first).json() == {"added": 2, "updated": 0, "unchanged": 0}
    second = [review(source, 1, stars=5), first[1], review(source, 3)]
    assert internal("reviews", reviews=second).json() == {"added": 1, "updated": 1, "unchanged": 1}
    assert internal("reviews", reviews=[]).json() == {"added": 0, "updated": 0, "unchanged": 0}


def test_pages_run_from_the_newest_to_the_undated_and_show_no_user(api, internal, source):
    dates = [None, "2024-01-01", "2026-01-01", None, "2024-01-01"]
    internal("reviews", reviews=[review(source, n, date=date, user="u") for n, date in enumerate(dates)])
    pages = [api.get("/reviews", place=f"{source}:a", limit=2)]
    while pages[-1]["next"]:
        pages.append(api.get("/reviews", place=f"{source}:a", limit=2, cursor=pages[-1]["next"]))
    assert [item["id"][-1] for page in pages for item in page["items"]] == list("24130")
    assert "user" not in pages[0]["items"][0]


def test_a_client_must_see_the_sources_of_both_review_and_place(api, internal, source):
    other = f"{source}-other"
    internal("reviews", reviews=[review(source, 1), review(other, 2, place=f"{source}:a")])
    assert numbers(api.client(sources=[source]), f"{source}:a") == [1]
    assert numbers(api.client(sources=[other]), f"{source}:a") == []
    assert sorted(numbers(api.client(sources=[source, other]), f"{source}:a")) == [1, 2]


def test_forgetting_takes_what_is_named_and_nothing_else(api, internal, source):
    a, b, other = f"{source}:a", f"{source}:b", f"{source}-other"
    reviews = [review(source, 1, user=f"{source}:u"), review(source, 2), review(source, 3, place=b)]
    internal("reviews", reviews=[*reviews, review(other, 4, place=a), review(other, 5)])
    for what, left in [
        ({}, [1, 2, 3, 4]),
        ({"places": [], "user": ""}, [1, 2, 3, 4]),
        ({"user": f"{source}:u"}, [2, 3, 4]),
        ({"places": [b]}, [2, 4]),
        ({"source": source}, []),
        ({"source": source}, []),
    ]:
        assert internal("forget", **what).status == 204
        assert sorted(numbers(api, a) + numbers(api, b)) == left
    assert numbers(api, f"{other}:a") == [5]


@pytest.mark.parametrize(("route", "body"), [("reviews", {"reviews": []}), ("forget", {})])
def test_only_services_store_and_forget(internal, route, body):
    assert internal(route, role="operator", **body).status == 403
