import re
from importlib import import_module
from urllib.parse import quote

import pytest
import urllib3
from roamkin.common.callers import Caller
from roamkin.common.settings import settings
from roamkin.gateway.web.feature import Feature
from sqlalchemy import text

from ..photos import album, form, only
from ..stack import Api
from ..visitor import Visitor

SERVICES = ("profiler", "places", "nlp")
OPEN = re.compile(
    r"""/(healthz|readyz|openapi\.json|api/v1/openapi\.json|docs(/static/1)?|static(/\w+)?/1
    |start|profile/\w+|places(/.+)?|pictures/1|covers/.+|pair(/.+)?|pairs/1/undo|twin(/.+)?|insights(/.+)?
    |studies/.+|you(/.+)?|sign-(up|in|out)|reset/1|operator/sign-(in|out)|)""",
    re.VERBOSE,
)
"""All that a visitor may reach."""


@pytest.fixture(scope="module")
def make_app():
    """Makes a service's app in this process, to list its routes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(settings(), "service_token", "unused")
        patch.setattr("roamkin.common.web.configure_logs", lambda service: None)
        yield lambda service: import_module(f"roamkin.{service}.app").create_app()


def walk(app):
    return {
        (method, re.sub(r"<.*?>", "1", re.sub(r"<any\((\w+).*?>", r"\1", rule.rule)))
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }


def send(method, url, **headers):
    return urllib3.request(method, url, headers=headers, retries=False, timeout=60)


def operations(api):
    for path, methods in api.get("/openapi.json")["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), re.sub(r"{\w+}", "x", path.removeprefix("/api/v1")), operation["tags"][0]


def test_the_document_has_every_route_of_every_service(api, make_app):
    served = {
        (method, path.removeprefix("/api/v1").replace("/1", "/x"))
        for service in SERVICES
        for method, path in walk(make_app(service))
        if path.startswith("/api/")
    }
    assert served <= {(method, path) for method, path, _ in operations(api)}


@pytest.mark.parametrize("key", ["", "rk_wrong"])
def test_every_route_needs_a_key(api, key):
    statuses = {Api(api.url, key).refusal(method, path)[0] for method, path, _ in operations(api)}
    assert statuses == {401}


@pytest.mark.parametrize("who", ["stranger", "guest"])
def test_whatever_is_not_declared_open_is_closed(stack, make_app, who):
    visitor = Visitor(stack.url, **{"X-Roamkin-Caller": '{"role": "operator"}'})
    if who == "guest":
        visitor.post("/places/starter:paris-fr/mark", mark="saved")
        visitor.cookies["roamkin_operator"] = visitor.cookies["roamkin_guest"]
    closed = {(method, path) for method, path in walk(make_app("gateway")) if not OPEN.fullmatch(path)}
    assert {("GET", "/metrics"), ("POST", "/operator/keys"), ("POST", "/api/v1/keys")} <= closed
    for method, path in closed:
        reply = visitor.send(method, path)
        assert reply.status == 401 or reply.headers["Location"].startswith("/operator/sign-in"), path
    if user := visitor.export().get("user"):
        stack.api.finish(stack.api.call("DELETE", f"/users/{user}"))


def test_a_key_opens_no_page_and_a_session_no_route(stack, api):
    operator = Visitor(stack.url)
    operator.post("/operator/sign-in", key=api.key)
    assert [operator.send("GET", path).status for path in ("/operator/keys", "/api/v1/keys")] == [200, 401]
    client = {"Authorization": f"Bearer {api.client().key}"}
    assert [send("GET", stack.url + path, **client).status for path in ("/operator", "/metrics")] == [
        303,
        403,
    ]


def test_a_new_route_or_page_is_closed_until_someone_opens_it(make_app):
    app, pages = make_app("gateway"), Feature("new", __name__)
    app.add_url_rule("/new-route", "new_route", lambda: "secret")
    pages.add_url_rule("/new-page", "page", lambda: "secret")
    app.register_blueprint(pages)
    assert [app.test_client().get(path).status_code for path in ("/new-route", "/new-page")] == [401, 303]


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


@pytest.mark.parametrize(
    "way",
    [
        *("", "/api/v1", "/api/v1/../..", "/api/v1/{}/../../..", "/api/v1/{}/%2E%2E/%2e%2e/%2E%2E"),
        *("/api/v1/{}/..%2F..%2F..", "/api/v1/{}/%252E%252E/%252E%252E/%252E%252E", "/api/v1/{}/x%3F/", "/"),
    ],
)
def test_routes_between_services_are_not_public(api, make_app, way):
    headers = {"Authorization": f"Bearer {api.key}", "X-Roamkin-Caller": '{"role": "service"}'}
    with urllib3.connection_from_url(api.url, retries=False) as gateway:  # A pool leaves a path as it is.
        for service, prefix in zip(SERVICES, ("profiles", "places", "text"), strict=True):
            for method, path in walk(make_app(service)):
                if path.startswith("/internal"):
                    reply = gateway.request(method, way.format(prefix) + path, headers=headers, json={})
                    assert reply.status in (308, 404, 405), path


@pytest.mark.parametrize("service", SERVICES)
def test_services_answer_only_the_gateway(stack, make_app, service):
    url, routes = stack.setting(f"{service}_url"), walk(make_app(service))
    for method, path in routes - {("GET", "/healthz"), ("GET", "/readyz")}:
        claim = {"X-Roamkin-Caller": Caller(role="operator").model_dump_json()}
        for credentials in ({}, {"Authorization": f"Bearer {stack.api.key}"}):
            assert send(method, url + path, **claim, **credentials).status == 401, path
        if path.startswith("/internal"):
            token = {"Authorization": f"Bearer {stack.setting('service_token')}"}
            assert send(method, url + path, **claim, **token).status == 403, path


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


def test_no_route_reaches_another_sites_user_or_job(api, source):
    ours, theirs = api.client(user_source=source), api.client()
    paris, rome = "starter:paris-fr", "starter:rome-it"
    ours.call("PUT", "/users/17/profile", json={"factors": only()})
    ours.call("PUT", f"/users/17/ratings/{paris}", json={"rating": 2})
    ours.call("PUT", f"/users/17/marks/{paris}", json={"mark": "dismissed"})
    ours.post("/suggestions", user="17", name="Private Cove", type="attraction", country="NR")
    pair = ours.post("/pairs", user="17", place=paris, similar_place=rome)["pair"]["id"]
    before = ours.get("/users/17")
    bodies = {"profile": {"factors": only()}, "places": {"places": [rome]}}
    bodies |= {"ratings": {"rating": 5}, "marks": {"mark": "saved"}}
    about_users = sorted(
        (method.upper(), path.removeprefix("/api/v1"))
        for path, methods in api.get("/openapi.json")["paths"].items()
        for method in methods
        if "{user}" in path
    )
    assert len(about_users) > 12
    for name in ("17", f"{source}:17", f" {source}:17 "):
        for method, path in about_users:  # Each round erases, reads and then writes.
            body = bodies[path.removesuffix("/{place}").rpartition("/")[2]] if method == "PUT" else None
            reply = theirs.send(method, path.format(user=quote(name), place=paris, id=pair), json=body)
            assert reply.status < 500
            if reply.status == 202:
                theirs.finish(reply.json())
            if method == "GET" and reply.status == 200:
                assert not re.search(f'paris|Private|"{source}:17"', reply.data.decode()), path
    assert f'"{source}:17' not in theirs.send("GET", "/network").data.decode()
    assert ours.get("/users/17") == before
    erasure = ours.finish(ours.call("DELETE", "/users/17"))
    assert theirs.refusal("GET", f"/jobs/{erasure['id']}")[0] == 404
    for name in ("17", f"{source}:17"):
        theirs.finish(theirs.call("DELETE", f"/users/{name}"))


def test_a_traveller_reaches_only_their_own_data(stack, api):
    ours, theirs = Visitor(stack.url), Visitor(stack.url)
    for visitor in (ours, theirs):
        visitor.post("/pair/starter:paris-fr", similar_place="starter:rome-it")
    before, other = ours.export(), theirs.export()["user"]
    user = before["user"]
    theirs.post(f"/pairs/{before['pairs'][0]['id']}/undo", user=user)
    theirs.post("/places/starter:paris-fr/rating", rating="1", user=user)
    assert theirs.post("/you/delete", sure=user).status == 422
    assert user not in theirs.read(f"/you/data.json?user={user}")
    assert api.client().refusal("GET", f"/users/{user}")[0] == 404
    assert api.refusal("POST", "/keys", json={"role": "client", "user_source": "_web"})[0] == 422
    assert ours.export() == before
    for one in (user, other):
        api.finish(api.call("DELETE", f"/users/{one}"))
