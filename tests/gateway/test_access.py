import re

import pytest
from sqlalchemy import text

from ..photos import album, form, only
from ..stack import Api
from ..visitor import Visitor


def operations(api):
    for path, methods in api.get("/openapi.json")["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), re.sub(r"{\w+}", "x", path.removeprefix("/api/v1")), operation["tags"][0]


@pytest.mark.parametrize("key", ["", "rk_wrong"])
def test_every_route_needs_a_key(api, key):
    statuses = {Api(api.url, key).refusal(method, path)[0] for method, path, _ in operations(api)}
    assert statuses == {401}


def test_a_client_key_reaches_no_operator_route(api):
    client = api.client()
    closed = {
        (method, path) for method, path, _ in operations(api) if client.send(method, path).status == 403
    }
    assert closed == {(method, path) for method, path, tag in operations(api) if "operator" in tag}
    assert {
        ("POST", "/keys"),
        ("POST", "/imports/places"),
        ("DELETE", "/sources/x"),
        ("GET", "/jobs"),
    } <= closed


def test_a_client_cannot_claim_to_be_an_operator(api):
    headers = {"X-Roamkin-Caller": '{"role": "operator"}'}
    assert api.client().refusal("POST", "/imports/starter", headers=headers)[0] == 403


def test_routes_between_services_are_not_public(api):
    assert api.refusal("PUT", "/users/%2E%2E/%2E%2E/%2E%2E/internal/users/x/prediction", json={})[0] in (
        403,
        404,
    )


@pytest.mark.parametrize("service", ["profiler", "places", "nlp"])
def test_services_answer_only_the_gateway(stack, service):
    assert Api(stack.setting(f"{service}_url"), stack.api.key).refusal("GET", "/places")[0] == 401


def test_keys_are_stored_hashed_and_can_be_revoked(api, database):
    made = api.post("/keys", role="operator", name="temporary")
    with database.connect() as connection:
        stored = connection.scalar(text("SELECT k::text FROM gateway.keys k WHERE id = :id"), made)
    assert made["key"][3:] not in stored
    holder = Api(api.url, made["key"])
    assert holder.get("/places", limit=1)["items"]
    api.call("DELETE", f"/keys/{made['id']}")
    assert holder.refusal("GET", "/places")[0] == 401


def test_two_sites_never_meet_each_others_users(api, source):
    ours, theirs = api.client(user_source=source), api.client()
    made = ours.call("POST", "/profiles", fields=form(album(), user="17"))
    for name in ("17", f"{source}:17"):
        assert ours.get(f"/users/{name}/profile")["user"] == f"{source}:17"
        assert theirs.refusal("GET", f"/users/{name}/profile")[0] == 404
        assert not theirs.post("/recommendations", user=name)["personal"]
    theirs.call("PUT", f"/users/{source}:17/profile", json={"factors": only()})
    assert api.get(f"/users/{source}:17/profile")["factors"] == made["factors"]


def test_a_guest_cannot_write_a_users_profile(stack):
    guest = Visitor(stack.url)
    assert guest.post("/profile/pictures", form(album(), user="victim")).status == 200
    assert guest.export()["profile"]
    for name in ("victim", "_web:victim"):
        assert stack.api.refusal("GET", f"/users/{name}/profile")[0] == 404


def test_a_client_sees_only_its_sources(api, source):
    api.load("places", source, "id,name,type\n1,Own Beach,attraction\n")
    client = api.client(sources=[source])
    assert [place["id"] for place in client.get("/places")["items"]] == [f"{source}:1"]
    assert [place["id"] for place in client.post("/recommendations", text="beach")["items"]] == [
        f"{source}:1"
    ]
    assert client.get("/places", source="starter")["items"] == []
    assert client.get("/sources")["items"] == [{"name": source, "places": 1}]
    assert client.refusal("GET", "/places/starter:paris-fr")[0] == 404
    assert client.refusal("POST", "/recommendations", json={"liked": ["starter:paris-fr"]})[0] == 404
