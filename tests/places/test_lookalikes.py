import pytest

from .sample import own_ids


def similar(site, source, /, place="FR-palace-0", **query):
    return site.get(f"/places/{source}:{place}/similar", **query)["items"]


def test_four_from_other_countries_with_shares_that_sum_to_the_score(site, source):
    found = similar(site, source)
    assert len(found) == 4
    assert set(own_ids(found)[:2]) == {"KR-palace-0", "BR-palace-0"}
    for place in found:
        assert place["country"] != "FR"
        assert list(place["features"]) == ["rating", "ranking", "review_count", "meaning", "factors"]
        assert place["score"] == pytest.approx(sum(place["features"].values()) / 5, abs=1e-4)
        assert place["score"] == pytest.approx(sum(place["shares"].values()), abs=1e-4)


def test_a_filter_never_shortens_a_list_that_could_be_full(site, source):
    assert [place["country"] for place in similar(site, source, country="KR", limit=50)] == ["KR"] * 12
    assert len(similar(site, source, city="Lyon", limit=50)) == 11
    assert len(similar(site, source, scope="anywhere", limit=50)) == 35


def test_pages_do_not_repeat(site, source):
    first = site.get(f"/places/{source}:FR-palace-0/similar", limit=15)
    second = site.get(f"/places/{source}:FR-palace-0/similar", limit=15, cursor=first["next"])
    assert (first["items"] + second["items"], second["next"]) == (similar(site, source, limit=50), None)


def test_the_papers_method_sees_only_its_three_features(site, source):
    found = similar(site, source, method="paper", limit=8)
    assert {place["id"][-1] for place in found} == {"0"}
    assert [place["features"] for place in found] == [{"rating": 1, "ranking": 1, "review_count": 1}] * 8


def test_a_place_with_no_figures_is_compared_by_the_rest(api):
    [versailles] = api.get("/places", q="palace of versailles", source="starter")["items"]
    path = f"/places/{versailles['id']}/similar"
    best = api.get(path, country="KR", source="starter")["items"][0]
    assert ("Palace" in best["name"], list(best["features"])) == (True, ["meaning", "factors"])
    status, detail = api.refusal("GET", f"{path}?method=paper")
    assert (status, "needs a rating" in detail) == (409, True)


def test_a_pair_that_many_chose_ranks_higher_for_everyone(site, source):
    pair = {"place": f"{source}:KR-peak-1", "similar_place": f"{source}:FR-palace-0"}
    before = own_ids(similar(site, source, limit=50)).index("KR-peak-1")
    for user in range(12):
        site.post("/pairs", user=str(user), **pair)
    found = similar(site, source, limit=50)
    after = own_ids(found).index("KR-peak-1")
    assert after < 4 < before
    assert found[after]["shares"]["pairs"] > 0


def test_one_place_in_two_sources_shows_once(api, site, source):
    other = f"{source}-b"
    api.load("places", other, "name,type,city,description\nPALACE ONE,attraction,busan,A royal palace\n")
    both = {"source": [source, other], "city": "Busan"}
    assert own_ids(api.get("/places", q="palace one", **both)["items"]) == ["KR-palace-0"]
    assert len(similar(api, source, limit=50, **both)) == 12
    assert len(api.post("/recommendations", text="palaces", limit=50, **both)["items"]) == 12
    assert (
        len(api.post("/recommendations", exclude=[f"{source}:KR-palace-0"], limit=50, **both)["items"]) == 11
    )
    assert len(api.get("/places", source=other)["items"]) == 1


def test_distance_is_a_filter(site):
    near_paris = {"latitude": 48.86, "longitude": 2.35}  # Lyon is 392 km away.
    assert site.get("/places", radius_km=380, **near_paris)["items"] == []
    assert {
        place["city"] for place in site.post("/recommendations", radius_km=400, **near_paris)["items"]
    } == {"Lyon"}
    assert site.refusal("GET", "/places?radius_km=5")[0] == 422


def test_a_filter_never_hides_both_listings_of_one_place(api, site, source):
    other = f"{source}-b"
    api.load(
        "places",
        other,
        "id,name,type,city,country,rating,latitude,longitude\n1,Club One,attraction,Lyon,FR,5,10,10\n",
    )
    near = {"latitude": 10, "longitude": 10, "radius_km": 1}
    assert own_ids(api.get("/places", source=[source, other], **near)["items"]) == ["1"]
