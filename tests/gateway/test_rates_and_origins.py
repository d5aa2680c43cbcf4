import socket

import pytest
import redis
import urllib3
from limits import parse
from roamkin.gateway.throttle import Counts, network_of

from ..gateways import another_gateway
from ..stack import Api, eventually

SITE = "https://www.example.com"


@pytest.fixture(scope="module")
def gateways(stack):
    """Two processes behind one proxy."""
    settings = {"rate_limit": "10/minute", "trusted_proxies": "1", "cors_origins": f"{SITE}/"}
    with another_gateway(stack, **settings) as first, another_gateway(stack, **settings) as second:
        yield first, second


def test_a_client_keys_limit_holds_across_processes_and_addresses(api, gateways):
    def ask(key, turn):
        sender = {"X-Forwarded-For": f"192.0.2.{turn}"}
        return Api(gateways[turn % 2], key).send("GET", "/sources", sender)

    for url in gateways:
        Api(url, api.key).get("/sources")
    key = api.client().key
    replies = [ask(key, turn) for turn in range(12)]
    assert [reply.status for reply in replies] == [200] * 10 + [429] * 2
    assert replies[-1].headers["Content-Type"] == "application/problem+json"
    assert "10 per 1 minute" in replies[-1].json()["detail"]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60
    assert ask(api.client().key, 0).status == 200
    assert {ask(api.key, turn).status for turn in range(12)} == {200}


def test_a_revoked_key_stops_at_once_in_every_process(api, gateways):
    made = api.post("/keys", role="client")
    assert [Api(url, made["key"]).send("GET", "/sources").status for url in gateways] == [200, 200]
    api.call("DELETE", f"/keys/{made['id']}")
    assert [Api(url, made["key"]).send("GET", "/sources").status for url in gateways] == [401, 401]


def test_wrong_keys_are_counted_by_the_network_that_the_proxy_names(api, gateways):
    def ask(key, turn, network="2001:db8:0:1"):
        claimed_then_true = f"192.0.2.{turn % 250}, {network}::{turn:x}"
        return (
            Api(gateways[turn % 2], key)
            .send("GET", "/sources", {"X-Forwarded-For": claimed_then_true})
            .status
        )

    assert [ask(f"rk_{turn}", turn) for turn in range(302)] == [401] * 300 + [429] * 2
    assert ask("rk_wrong", 1, "2001:db8:0:2") == 401
    assert ask(api.key, 1) == 200


@pytest.mark.parametrize(
    ("address", "network"),
    [
        ("192.0.2.7", "192.0.2.7"),
        ("192.0.2.7:51234", "192.0.2.7"),
        ("::ffff:192.0.2.7", "192.0.2.7"),
        ("2001:DB8:0:1:a:b:c:d", "2001:db8:0:1::/64"),
        ("[2001:db8:0:1::9]:443", "2001:db8:0:1::/64"),
        ("fe80::1%eth0", "fe80::/64"),
        ("_hidden", "unknown"),
    ],
)
def test_an_address_is_counted_as_its_subscriber(address, network):
    assert network_of(address) == network


def test_a_silent_redis_is_asked_once_and_the_limit_still_holds(monkeypatch):
    monkeypatch.setattr(Counts, "_await_redis", lambda self: None)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        counts = Counts(f"redis://127.0.0.1:{silent.getsockname()[1]}")
        assert [bool(counts.add(parse("3/hour"), "someone")) for _ in range(5)] == [False] * 3 + [True] * 2
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_counts_are_shared_again_once_redis_answers(stack, source):
    url, rate = stack.setting("redis_url"), parse("1000/hour")
    counts = Counts(url)
    with redis.Redis.from_url(url) as server:
        server.client_pause(700)
        assert counts.add(rate, "during the pause") == 0
        eventually(lambda: counts.add(rate, source) == 0 and server.keys(f"LIMITS:*{source}*"), 20)


def from_origin(origin, method, url, **headers):
    asking = {"Access-Control-Request-Method": "PUT", "Access-Control-Request-Headers": "authorization"}
    headers |= {"Origin": origin} | (asking if method == "OPTIONS" else {})
    return urllib3.request(method, url, headers=headers, retries=False, timeout=60)


def test_a_listed_origin_may_call_the_api_with_a_key_and_never_with_cookies(api, gateways):
    url = f"{gateways[0]}/api/v1/sources"
    preflight = from_origin(SITE, "OPTIONS", url)
    assert preflight.headers["Access-Control-Allow-Headers"] == "authorization"
    assert "PUT" in preflight.headers["Access-Control-Allow-Methods"]
    replies = [preflight, from_origin(SITE, "GET", url, Authorization=f"Bearer {api.key}")]
    replies.append(from_origin(SITE, "GET", url))
    assert [reply.status for reply in replies] == [204, 200, 401]
    for reply in replies:
        assert reply.headers.getlist("Access-Control-Allow-Origin") == [SITE]
        assert "Retry-After" in reply.headers["Access-Control-Expose-Headers"]
        assert "Access-Control-Allow-Credentials" not in reply.headers


@pytest.mark.parametrize("method", ["OPTIONS", "GET"])
def test_no_other_origin_gets_in_and_none_reaches_a_page(stack, gateways, method):
    others = (
        "http://www.example.com",
        f"{SITE}.example.org",
        f"{SITE}:8443",
        "https://wwwxexample.com",
        "null",
    )
    tries = [(origin, f"{gateways[0]}/api/v1/sources") for origin in others]
    tries += [(SITE, f"{gateways[0]}{page}") for page in ("/sign-in", "/you/data.json", "/operator")]
    for origin, url in (*tries, (SITE, f"{stack.url}/api/v1/sources")):
        assert "Access-Control-Allow-Origin" not in from_origin(origin, method, url).headers, (origin, url)
