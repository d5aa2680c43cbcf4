"""Writes that are sent again."""

import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from roamkin.cli.client import RETRY, Client
from roamkin.common.kept_replies import KEPT_FOR, ReplyRow
from roamkin.common.problems import Unavailable
from sqlalchemy import func, select, text, update

from ..photos import only
from ..places.sample import catalogue
from ..releases.filling import sign_up


def new_key():
    return {"Idempotency-Key": str(uuid.uuid4())}


def kept(database, *which):
    with database.begin() as connection:
        return connection.execute(select(ReplyRow).where(*which)).all()


@pytest.fixture(scope="module")
def source(api):
    api.load("places", source := f"retries-{uuid.uuid4().hex[:8]}", catalogue())
    yield source
    api.finish(api.call("DELETE", f"/sources/{source}"))


def a_pair(source, user):
    return {"user": user, "place": f"{source}:FR-peak-0", "similar_place": f"{source}:KR-peak-0"}


def test_a_pair_counts_once_even_without_a_key(api, source):
    first, again = (api.post("/pairs", **a_pair(source, f"{source}:ann")) for _ in range(2))
    assert (again, again["pairs"]) == (first, 1)


def test_duplicates_that_arrive_together_start_one_job(api, source):
    key, form = new_key(), {"file": ("a.csv", "name,type\nInn,hotel"), "source": source, "dry_run": "true"}
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: api.send("POST", "/imports/places", key, fields=form), range(4)))
    assert len({(reply.status, reply.data) for reply in replies}) == 1
    assert api.finish(replies[0].json())["state"] == "done"
    other = form | {"file": ("a.csv", "name,type\nPub,hotel")}
    status, detail = api.refusal("POST", "/imports/places", headers=key, fields=other)
    assert (status, "another request" in detail) == (422, True)


def test_a_late_retry_does_not_undo_a_later_write_until_its_key_expires(api, database, source):
    path, key, early = f"/users/{source}:bo/profile", new_key(), {"factors": only(action_fun=1)}
    first = api.call("PUT", path, headers=key, json=early)
    later = api.call("PUT", path, json={"factors": only(sun_chillout=1)})
    assert (api.call("PUT", path, headers=key, json=early), api.get(path)) == (first, later)
    with database.begin() as connection:
        theirs = update(ReplyRow).where(ReplyRow.user_id == f"{source}:bo")
        connection.execute(theirs.values(created_at=func.now() - KEPT_FOR))
    assert api.call("PUT", path, headers=key, json=early) == api.get(path) == first


def test_a_key_is_one_callers_and_goes_with_the_user(api, database, source):
    key, sites = new_key(), [api.client(user_source=f"{source}-{name}") for name in "ab"]
    users = [site.call("POST", "/pairs", headers=key, json=a_pair(source, "cy"))["user"] for site in sites]
    assert users == [f"{source}-a:cy", f"{source}-b:cy"]
    api.finish(sites[0].call("DELETE", "/users/cy", headers=new_key()))
    assert [row.user_id for row in kept(database, ReplyRow.user_id.in_(users))] == users[1:]
    api.finish(sites[1].call("DELETE", "/users/cy"))


def test_a_write_whose_record_cannot_be_stored_is_undone(api, database, source):
    user, table = f"{source}:di", "ALTER TABLE common.kept_replies"
    with database.begin() as connection:
        connection.execute(text(f"{table} ADD CONSTRAINT broken CHECK (user_id <> '{user}')"))
    try:
        assert api.send("POST", "/pairs", new_key(), json=a_pair(source, user)).status == 500
    finally:
        with database.begin() as connection:
            connection.execute(text(f"{table} DROP CONSTRAINT broken"))
    assert api.get(f"/users/{user}/pairs")["items"] == []


def test_refusals_and_reads_leave_no_record(api, database, source):
    key, before = new_key(), len(kept(database))
    assert api.refusal("POST", "/pairs", headers=key, json=a_pair("nowhere", "ed"))[0] == 404
    assert api.call("POST", "/recommendations", headers=key, json={"text": "a beach", "source": source})
    assert api.refusal("POST", "/pairs", headers={"Idempotency-Key": "a b"}, json={})[0] == 422
    assert len(kept(database)) <= before


def test_an_api_key_is_made_once_and_never_stored(api, database):
    key, wanted = new_key(), {"role": "client"}
    made = api.call("POST", "/keys", headers=key, json=wanted)
    status, detail = api.refusal("POST", "/keys", headers=key, json=wanted)
    assert (status, made["id"] in detail) == (409, True)
    assert not any(made["key"].encode() in (row.body or b"") for row in kept(database))
    api.call("DELETE", f"/keys/{made['id']}")


def test_a_link_for_a_new_password_is_not_stored(stack, api, database, source):
    api.load("places", source, "id,name,type\n1,Inn,hotel\n")
    sign_up(stack.url, source, f"{source}:1")
    request = {"headers": new_key(), "json": {"name": source}}
    link = api.call("POST", "/password-resets", **request)["path"]
    assert api.refusal("POST", "/password-resets", **request)[0] == 409
    assert not any(link.encode() in (row.body or b"") for row in kept(database))


def test_a_participants_reply_is_not_stored_and_a_retry_does_not_undo_withdrawal(api, database):
    study, key = f"/studies/{api.post('/studies', title='Retries')['id']}", new_key()
    me = f"{study}/participants/{uuid.uuid4()}"
    first = api.call("PUT", me, headers=key, json={"consent": True})
    api.call("DELETE", me)
    assert api.call("PUT", me, headers=key, json={"consent": True}) == first
    assert api.refusal("GET", me)[0] == 404
    assert not any(b'"next"' in (row.body or b"") for row in kept(database))
    api.call("DELETE", study)


def test_every_write_documents_the_header(api):
    for operations in api.get("/openapi.json")["paths"].values():
        for method, operation in operations.items():
            names = [parameter["name"] for parameter in operation.get("parameters", [])]
            assert names.count("Idempotency-Key") == (method != "get")


@pytest.fixture
def flaky():
    """A client of a server that answers with each of `statuses` in turn; None hangs up."""
    statuses, keys = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            keys.append(self.headers["Idempotency-Key"])
            if status := statuses.pop(0):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(json.dumps({"tries": len(keys)}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield (
            Client(f"http://127.0.0.1:{server.server_port}", "key", retry=RETRY.new(backoff_factor=0)),
            statuses,
            keys,
        )
        server.shutdown()


def test_the_commands_retry_with_one_key_and_within_bounds(flaky):
    client, statuses, keys = flaky
    statuses += [503, None, 409, 429, 200]
    assert (client.call("POST", "/pairs"), len(set(keys))) == ({"tries": 5}, 1)
    statuses += [503] * 20
    with pytest.raises(Unavailable):
        client.call("POST", "/pairs")
    assert (len(keys), len(set(keys))) == (5 + 9, 2)
