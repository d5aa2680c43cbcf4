import http.client
import json

import pytest
import urllib3
from openapi_spec_validator import validate

from ..photos import album, form
from ..stack import eventually


def test_one_valid_document_describes_every_service(api):
    document = api.get("/openapi.json")
    validate(document)
    assert {f"/api/v1/{path}" for path in ("profiles", "places", "text/embeddings", "keys")} <= set(
        document["paths"]
    )
    assert not any("internal" in path for path in document["paths"])


@pytest.mark.parametrize("probe", ["healthz", "readyz"])
def test_probes_need_no_key(stack, probe):
    assert urllib3.request("GET", f"{stack.url}/{probe}").status == 200


@pytest.mark.parametrize(
    ("method", "path", "sent", "status", "detail"),
    [
        ("GET", "/nothing", {}, 404, "not found"),
        ("DELETE", "/recommendations", {}, 405, "not allowed"),
        ("GET", "/jobs/none", {}, 404, "no job"),
        ("GET", "/places?limit=201", {}, 422, "limit"),
        ("GET", "/places?contry=FR", {}, 422, "contry"),
        ("GET", "/places?country=Narnia", {}, 422, "Narnia"),
        ("GET", "/places?cursor=abc", {}, 422, "cursor"),
        ("GET", "/places?q=a%00b", {}, 422, "NUL"),
        ("GET", "/places/a%00b", {}, 422, "NUL"),
        ("POST", "/recommendations", {"body": "{}"}, 415, "application/json"),
        (
            "POST",
            "/recommendations",
            {"body": "{", "headers": {"Content-Type": "application/json"}},
            400,
            "JSON",
        ),
        (
            "POST",
            "/recommendations",
            {"body": "[" * 100_000, "headers": {"Content-Type": "application/json"}},
            400,
            "JSON",
        ),
        (
            "POST",
            "/recommendations",
            {"body": '{"text": "\\ud800"}', "headers": {"Content-Type": "application/json"}},
            422,
            "text",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_problem_document(api, method, path, sent, status, detail):
    refusal = api.refusal(method, path, **sent)
    assert refusal[0] == status
    assert detail in refusal[1]


def test_an_oversized_upload_is_refused_before_it_is_sent(api):
    connection = http.client.HTTPConnection(api.url.removeprefix("http://"), timeout=10)
    headers = {"Authorization": f"Bearer {api.key}", "Content-Type": "multipart/form-data; boundary=x"}
    connection.request("POST", "/api/v1/profiles", headers={**headers, "Content-Length": 300 * 2**20})
    assert connection.getresponse().status == 413
    connection.close()


def test_a_chunked_upload_works(api):
    body, kind = urllib3.encode_multipart_formdata(form(album()))
    profile = api.call(
        "POST", "/profiles", body=iter([body[:999], body[999:]]), headers={"Content-Type": kind}
    )
    assert len(profile["pictures"]) == 3


def test_one_request_id_is_logged_from_gateway_to_worker(stack, source):
    reply = stack.api.send("POST", "/profiles/text", json={"text": "beach"}, headers={"X-Request-Id": source})
    assert reply.headers["X-Request-Id"] == source
    for name in ("gateway", "profiler", "profiler-interactive"):
        log = stack.home / "logs" / f"{name}.log"
        lines = eventually(
            lambda log=log: [line for line in log.read_text().splitlines() if source in line], 5
        )
        assert json.loads(lines[0])["request_id"] == source


@pytest.mark.parametrize(("size", "connection"), [(100, "keep-alive"), (200_000, "close")])
def test_a_refusal_says_whether_the_connection_can_be_used_again(stack, size, connection):
    with urllib3.connection_from_url(stack.url, retries=False) as pool:
        refusal = pool.request("POST", "/api/v1/text/sentiment", json={"texts": ["x" * size]})
        assert (refusal.status, refusal.headers["Connection"]) == (401, connection)
        assert pool.request("GET", "/healthz").status == 200
