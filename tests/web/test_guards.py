import re
from http.cookies import SimpleCookie

import pytest
from flask import Flask
from roamkin.gateway.web.feature import next_address
from roamkin.gateway.web.site import FEATURES
from sqlalchemy import text

from ..gateways import another_gateway
from ..visitor import Visitor


@pytest.fixture(scope="module")
def second_gateway(stack, islands):
    """Another process on the same stack, behind one proxy, whose pages show a single source."""
    with another_gateway(stack, web_sources=islands, trusted_proxies="1") as url:
        yield url


def test_looking_stores_nothing(stack, database, islands):
    def counts():
        with database.connect() as connection:
            tables = ("gateway.sessions", "gateway.accounts", "places.users")
            return [connection.scalar(text(f"SELECT count(*) FROM {table}")) for table in tables]

    before, visitor, place = counts(), Visitor(stack.url), f"{islands}:odd"
    shelves = [f"/you{shelf}" for shelf in ("", "/rated", "/dismissed", "/pairs", "/added", "/data")]
    for path in (
        "/",
        "/places",
        f"/places/{place}",
        "/pair",
        f"/pair/{place}",
        f"/twin/{place}/NR",
        *shelves,
    ):
        page = visitor.read(path)
        assert not re.search(r"<script(?![^>]* src=)|<style|<[^>]* style=", page), path
    assert counts() == before
    assert list(visitor.cookies) == ["roamkin_form"]


def test_every_post_needs_this_browsers_token(stack, api):
    app = Flask(__name__)
    for feature in FEATURES:
        app.register_blueprint(feature)
    rules = [rule.rule for rule in app.url_map.iter_rules() if rule.methods - {"GET", "HEAD", "OPTIONS"}]
    paths = {re.sub(r"<.*?>", "1", re.sub(r"<any\((\w+).*?>", r"\1", rule)) for rule in rules}
    assert {"/sign-in", "/you/delete", "/profile/pictures", "/operator/sign-in"} <= paths
    visitor, token = Visitor(stack.url), Visitor(stack.url).credentials()["X-CSRFToken"]
    visitor.post("/operator/sign-in", key=api.key)
    visitor.read("/")
    for headers in ({}, {"X-CSRFToken": token}):
        assert {path for path in paths if visitor.send("POST", path, headers).status != 400} == set()


@pytest.mark.parametrize("headers", [{}, {"X-Forwarded-Proto": "https"}, {"Forwarded": "proto=https"}])
def test_cookies_are_safe(stack, islands, headers):
    visitor = Visitor(stack.url, **headers)
    replies = [visitor.send("GET", "/"), visitor.post(f"/places/{islands}:odd/mark", mark="saved")]
    cookies = SimpleCookie()
    for reply in replies:
        cookies.load(reply.headers["Set-Cookie"])
        assert "unsafe" not in reply.headers["Content-Security-Policy"]
    flags = {name: (one["httponly"], one["samesite"], bool(one["secure"])) for name, one in cookies.items()}
    assert flags == dict.fromkeys(("roamkin_form", "roamkin_guest"), (True, "Lax", bool(headers)))


@pytest.mark.parametrize(
    "away", ["https://a.example", "//a.example", "/\\a.example", "/\t/a.example", "a.example", ""]
)
def test_signing_in_leads_only_to_this_site(away):
    for given, followed in ((away, "/you"), ("/pair?country=FR", "/pair?country=FR")):
        with Flask(__name__).test_request_context(query_string={"next": given}):
            assert next_address("/you") == followed


def test_guesses_at_one_name_are_counted_across_processes(stack, second_gateway, source):
    visitors = [Visitor(stack.url), Visitor(second_gateway, **{"X-Forwarded-For": "192.0.2.1"})]
    statuses = [
        visitors[turn % 2].post("/sign-in", name=source, password="guess").status for turn in range(12)
    ]
    assert statuses == [422] * 10 + [429] * 2


def test_sign_ups_are_counted_by_the_address_that_the_proxy_names(second_gateway):
    busy, other = (Visitor(second_gateway, **{"X-Forwarded-For": f"192.0.2.{host}"}) for host in (1, 2))
    headers = busy.credentials()
    assert [busy.send("POST", "/sign-up", headers).status for _ in range(31)] == [422] * 30 + [429]
    assert other.post("/sign-up").status == 422


def test_the_pages_show_only_their_sources(second_gateway, islands):
    visitor = Visitor(second_gateway)
    for page in (visitor.read("/places"), visitor.post("/profile/sentence", text="beach").data.decode()):
        assert set(re.findall(r'href="/places/([\w-]+)%3A', page)) == {islands}
    assert "France" not in visitor.read("/twin")
    for path in ("/places/starter:paris-fr", "/pair/starter:paris-fr", "/twin/starter:paris-fr/NR"):
        assert visitor.send("GET", path).status == 404
    assert visitor.post("/places/starter:paris-fr/mark", mark="saved").status == 404


def test_an_operators_session_needs_an_operator_key_and_ends_with_it(stack, api, database):
    visitor, key = Visitor(stack.url), api.post("/keys", role="operator")
    assert visitor.post("/operator/sign-in", key=api.client().key).status == 422
    assert (
        visitor.post("/operator/sign-in?next=//a.example", key=key["key"]).headers["Location"] == "/operator"
    )
    live = text("SELECT count(*) FROM gateway.sessions WHERE key_id = :id")
    with database.connect() as connection:
        assert connection.scalar(live, key) == 1
        api.call("DELETE", f"/keys/{key['id']}")
        assert connection.scalar(live, key) == 0


def test_bad_input_is_refused_without_a_server_error(stack, islands):
    visitor, place = Visitor(stack.url), f"{islands}:odd"
    looks = ["/places?q=%00", "/places?country=Narnia", "/places?cursor=x", "/places/a%00b", "/twin/find"]
    looks += ["/pair?type=zoo", "/pictures/none", "/covers/none/1.svg", "/places/a%3Fb", "/nowhere"]
    replies = [visitor.send("GET", path) for path in looks]
    replies += [visitor.post(f"/places/{place}/rating", rating=stars) for stars in ("9", "nan", "many")]
    replies += [visitor.post(path) for path in ("/profile/pictures", "/profile/factors", f"/pair/{place}")]
    replies += [visitor.post(path) for path in ("/profile/sentence", "/places/suggest", "/you/delete")]
    assert {reply.status for reply in replies} == {404, 422}
    assert {reply.headers["Content-Type"] for reply in replies} == {"text/html; charset=utf-8"}


def test_only_a_form_that_takes_files_may_be_large(stack):
    visitor, large = Visitor(stack.url), ("large.jpg", b"x" * 2**20)
    assert visitor.post("/profile/pictures", pictures=large).status in (415, 422)
    # The length alone decides, so no body need follow.
    headers = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": str(2**21)}
    for path, status in (("/sign-in", 413), ("/operator/import", 303)):
        assert visitor.send("POST", path, headers | {"Connection": "close"}).status == status


def test_joining_studies_is_counted_by_address(stack):
    visitor = Visitor(stack.url)
    headers = visitor.credentials()
    statuses = [visitor.send("POST", "/studies/1/consent", headers).status for _ in range(120)]
    assert set(statuses) == {422}
    assert visitor.post("/studies/photos/1").status == 429


def test_what_a_lapsed_member_sends_does_not_go_to_the_guest(stack, islands):
    visitor, mark = Visitor(stack.url), f"/places/{islands}:odd/mark"
    visitor.post(mark, mark="saved")
    visitor.cookies["roamkin_member"] = "lapsed"
    assert b"You were signed out" in visitor.post(mark, mark="dismissed").data
    assert not visitor.cookies["roamkin_member"]
    assert [said["mark"] for said in visitor.export()["marks"]] == ["saved"]


def test_a_guests_writes_are_counted_and_an_upload_is_refused_before_it_is_sent(second_gateway, islands):
    visitor = Visitor(second_gateway, **{"X-Forwarded-For": "192.0.2.3"})
    writes = [f"/places/{islands}:odd/{kind}" for kind in ("rating", "mark")] + ["/pair/x", "/pairs/1/undo"]
    assert {visitor.send("POST", writes[turn % 4]).status for turn in range(600)} == {400}
    # Only the headers are sent, so an answer shows that the body was not waited for.
    unsent = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": str(100 * 2**20)}
    for path in (*writes, "/places/suggest", "/profile/pictures", "/insights/photos/map"):
        refusal = visitor.send("POST", path, unsent | {"Connection": "close"})
        assert (refusal.status, 0 < int(refusal.headers["Retry-After"]) <= 60) == (429, True)
    assert visitor.send("GET", "/places").status == 200


def test_an_operator_lets_a_member_back_in_with_a_link_that_works_once(stack, api, source):
    member, operator, later = (Visitor(stack.url) for _ in range(3))
    member.post("/sign-up", name=source, password="the forgotten one")
    user = member.export()["user"]
    operator.post("/operator/sign-in", key=api.key)
    first = re.search(
        r'"(/reset/.+?)"', operator.post("/operator/password-reset", name=source).data.decode()
    )[1]
    link = stack.run("members", "reset", source.upper()).stdout.strip().removeprefix(stack.url)
    assert later.send("GET", first).status == 404
    assert source in later.read(link)
    assert later.post(link, password="short").status == 422
    assert later.post(link, password="a new long one").status == 303
    assert (later.export()["user"], member.export()) == (user, {})
    assert member.post(link, password="someone else's").status == 404
    tried = ("the forgotten one", "a new long one")
    assert [member.post("/sign-in", name=source, password=one).status for one in tried] == [422, 303]
    assert api.refusal("POST", "/password-resets", json={"name": "nobody at all"})[0] == 404
    api.finish(api.call("DELETE", f"/users/{user}"))
