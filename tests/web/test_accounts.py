import json

import pytest
from playwright.sync_api import expect
from sqlalchemy import text

from ..browser import audit
from ..photos import only
from ..stack import eventually
from ..visitor import Visitor

PASSWORD = "a long walk by the séa"


@pytest.fixture
def member(stack, source, islands):
    """Signed up under the name `source`, having rated one place."""
    visitor = Visitor(stack.url)
    visitor.post(f"/places/{islands}:NR-0/rating", rating="5")
    assert visitor.post("/sign-up", name=source, password=PASSWORD).status == 303
    return visitor


def ratings(export):
    return {rating["place"].partition(":")[2]: rating["rating"] for rating in export["ratings"]}


def rows(database, table, user):
    with database.connect() as connection:
        return connection.scalar(text(f"SELECT count(*) FROM {table} WHERE user_id = :user"), {"user": user})


def test_a_guest_signs_up_then_sees_downloads_and_deletes_their_data(page, api, database, source, islands):
    page.goto(f"/places/{islands}:NR-1")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    page.goto("/sign-up")
    page.get_by_label("Name").fill(f"<i>{source}")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{PASSWORD}\n")
    expect(page.locator("h1")).to_have_text(f"Hello, <i>{source}")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("link", name="Your data").click()
    expect(page.get_by_text("We hold nothing about you")).to_be_visible()

    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Name").fill(f"<I>{source}")
    page.get_by_label("Password").press_sequentially("not it\n")
    expect(page.get_by_role("alert")).to_contain_text("do not go together")
    audit(page)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(".place h3")).to_have_text(["Zuvo NR 1"])

    page.goto("/you/data")
    page.get_by_text("See all of it").click()
    audit(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download it").click()
    export = json.loads(download.value.path().read_bytes())
    assert export["marks"] == [{"place": f"{islands}:NR-1", "mark": "saved"}]
    assert list(export["account"]) == ["name", "created_at"]
    page.get_by_label("I know this").check()
    page.get_by_role("button", name="Delete my data").click()
    expect(page.get_by_text("Your data is being deleted")).to_be_visible()
    eventually(lambda: api.send("GET", f"/users/{export['user']}").status == 404)
    assert [rows(database, f"gateway.{table}", export["user"]) for table in ("accounts", "sessions")] == [
        0,
        0,
    ]


def test_a_guests_activity_stays_apart_until_it_is_claimed(stack, api, member, source, islands):
    device = Visitor(stack.url)
    for place in ("NR-0", "NR-2"):
        device.post(f"/places/{islands}:{place}/rating", rating="2")
    device.post(f"/places/{islands}:NR-3/mark", mark="dismissed")
    device.post(f"/pair/{islands}:TK-3", similar_place=f"{islands}:NR-3", changes="3")
    device.post("/places/suggest", name=source, type="shop", country="PN")
    device.post("/profile/factors", dict.fromkeys(only(), "40").items())
    guest = device.export()

    assert (
        device.post("/sign-in", name=source, password=PASSWORD).headers["Location"].startswith("/you/guest")
    )
    assert "Is this yours?" in device.read("/you/guest")
    assert ratings(device.export()) == {"NR-0": 5}
    device.post("/sign-out")
    assert device.export() == guest

    device.post("/sign-in", name=source, password=PASSWORD)
    device.post("/you/guest", choice="add")
    merged = member.export()
    assert ratings(merged) == {"NR-0": 5, "NR-2": 2}
    assert (merged["marks"], merged["profile"]["factors"]) == (guest["marks"], guest["profile"]["factors"])
    assert (merged["pairs"][0]["changes"], merged["suggestions"][0]["name"]) == (3, source)
    eventually(lambda: api.send("GET", f"/users/{guest['user']}").status == 404)
    api.finish(api.call("DELETE", f"/users/{merged['user']}"))


def test_old_cookies_open_nothing(stack, source, islands):
    visitor, old = Visitor(stack.url), Visitor(stack.url)
    visitor.post(f"/places/{islands}:NR-0/mark", mark="saved")
    steps = [
        ("/sign-up", {"name": source, "password": PASSWORD}),
        ("/sign-in", {"name": source, "password": PASSWORD}),
        ("/you/password", {"current": PASSWORD, "password": PASSWORD[::-1]}),
        ("/sign-out", {}),
    ]
    for path, form in steps:
        old.cookies = dict(visitor.cookies)
        assert old.export()["marks"]
        assert visitor.post(path, **form).status == 303
        assert old.export() == {}
    assert visitor.post("/sign-in", name=source, password=PASSWORD).status == 422
    assert visitor.post("/sign-in", name=source, password=PASSWORD[::-1]).status == 303


def test_the_api_exports_and_erases_the_account_for_an_operator_alone(stack, api, database, member, source):
    user, client = member.export()["user"], api.client()
    with database.connect() as connection:
        query = text("SELECT password_hash FROM gateway.accounts WHERE user_id = :user")
        assert connection.scalar(query, {"user": user}).startswith("$argon2id$")
    assert (
        api.refusal("POST", "/keys", json={"role": "client", "user_source": user.partition(":")[0]})[0] == 422
    )
    assert client.refusal("GET", f"/users/{user}")[0] == 404
    client.call("DELETE", f"/users/{user}")
    assert api.get(f"/users/{user}")["account"]["name"] == source
    api.call("DELETE", f"/users/{user}")
    assert member.export() == {}
    assert Visitor(stack.url).post("/sign-in", name=source, password=PASSWORD).status == 422


def test_a_taken_name_and_bad_credentials_are_refused(stack, member, source):
    tries = [(f" {source.upper()}", PASSWORD), ("ab", PASSWORD), ("a\0bc", PASSWORD), (f"{source}2", "short")]
    visitor = Visitor(stack.url)
    assert [visitor.post("/sign-up", name=name, password=word).status for name, word in tries] == [
        409,
        422,
        422,
        422,
    ]
    assert visitor.post("/sign-in", name="a\0bc", password=PASSWORD).status == 422
    assert visitor.export() == {}
