import pytest

from .sample import own_ids


def test_a_dismissed_place_leaves_only_that_users_recommendations(site, source):
    def best(user):
        return own_ids(site.post("/recommendations", user=user, text="a sandy beach", limit=200)["items"])

    first = best("ann")[0]
    target = f"/users/ann/marks/{source}:{first}"
    site.call("PUT", target, json={"mark": "dismissed"})
    assert (first in best("ann"), first in best("bob")) == (False, True)
    site.call("PUT", target, json={"mark": "saved"})
    assert first in best("ann")
    assert site.get("/users/ann/marks", mark="dismissed")["items"] == []
    assert site.get("/users/ann")["marks"] == [{"place": f"{source}:{first}", "mark": "saved"}]
    site.call("DELETE", target)
    assert site.get("/users/ann/marks")["items"] == []
    assert site.refusal("PUT", "/users/ann/marks/starter:paris-fr", json={"mark": "saved"})[0] == 404


def test_a_suggestion_is_decided_once_and_goes_with_its_user(api, site, source):
    told = {"user": "ann", "name": " Lido\n", "type": "hotel", "country": "France"}
    first, again = (site.post("/suggestions", **told) for _ in range(2))
    second = site.post("/suggestions", **told | {"name": "Spam"})
    assert (first["id"], first["name"], first["country"]) == (again["id"], "Lido", "FR")
    assert site.get("/places", type="hotel")["items"] == []
    approved = api.post(f"/suggestions/{first['id']}/approve", city="Lyon")
    assert site.get(f"/places/{approved['place']}")["city"] == "Lyon"
    api.post(f"/suggestions/{second['id']}/reject")
    assert api.refusal("POST", f"/suggestions/{second['id']}/approve", json={})[0] == 409
    assert site.refusal("POST", "/suggestions", json=told)[0] == 409
    assert site.refusal("POST", "/suggestions", json=told | {"name": " "})[0] == 422
    assert [one["state"] for one in site.get("/users/ann")["suggestions"]] == ["approved", "rejected"]

    site.call("PUT", f"/users/ann/marks/{approved['place']}", json={"mark": "saved"})
    site.finish(site.call("DELETE", "/users/ann"))
    assert site.get("/users/ann/suggestions")["items"] == site.get("/users/ann/marks")["items"] == []
    assert site.get(f"/places/{approved['place']}")["name"] == "Lido"


def test_twenty_suggestions_may_wait_and_a_purge_takes_them(api, site, source):
    told = [{"user": "ann", "name": f"Shop {at}", "type": "shop", "country": "FR"} for at in range(21)]
    assert [site.send("POST", "/suggestions", json=one).status for one in told] == [201] * 20 + [409]
    api.finish(api.call("DELETE", f"/sources/{source}"))
    assert site.refusal("GET", "/users/ann")[0] == 404


def test_areas_places_by_id_and_a_profile_from_places(site, source):
    assert site.get("/areas")["items"] == [{"name": code, "places": 12} for code in ("BR", "FR", "KR")]
    page = site.get("/areas", by="city", limit=2)
    assert [area["name"] for area in site.get("/areas", by="city", cursor=page["next"])["items"]] == [
        "Recife"
    ]
    ids = [f"{source}:FR-beach-0", f"{source}:KR-club-1"]
    beach, club = (place["factors"] for place in site.get("/places", id=[*ids, "starter:paris-fr"])["items"])
    profile = site.call("PUT", "/users/ann/profile/places", json={"places": ids})
    assert profile["factors"] == pytest.approx(
        {name: (beach[name] + club[name]) / 2 for name in club}, abs=1e-3
    )
