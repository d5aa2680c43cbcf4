import re

import pytest
from flask import Flask
from playwright.sync_api import expect
from roamkin.common.versions import add_version, serve
from roamkin.gateway.web.operator.imports import in_form_words
from roamkin.gateway.web.site import FEATURES
from sqlalchemy.orm import Session

from ..browser import audit, sign_in_as_operator, tab_to
from ..stack import Api
from ..visitor import Visitor

NAME = "<b>Bold</b> Inn"
SWAPPED = f"Haus,type,rating,rank\n{NAME},hotel,52/684,4.5\nPlain Inn,hotel,53/684,4\nThird,moon,54/684,3"


@pytest.fixture
def operator(page, api):
    sign_in_as_operator(page, api.key)
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def press(scope, name):
    scope.get_by_role("button", name=name).press("Enter")


@pytest.fixture
def routes():
    """Every method and address under /operator but the way in and out, from the pages' own map."""
    app = Flask(__name__)
    for feature in FEATURES:
        app.register_blueprint(feature)
    rules = app.url_map.iter_rules()
    return [
        (method, re.sub("<.*?>", "1", re.sub(r"<any\((\w+).*?>", r"\1", rule.rule)))
        for rule in rules
        if "operator" in rule.rule and not rule.endpoint.startswith(("operators.", "operator.static"))
        for method in rule.methods - {"OPTIONS"}
    ]


def test_no_guest_or_key_reaches_any_operator_page(stack, api, routes):
    assert {("GET", "/operator"), ("POST", "/operator/keys"), ("POST", "/operator/import")} <= set(routes)
    client = api.client().key
    guest, holder = Visitor(stack.url), Visitor(stack.url, Authorization=f"Bearer {client}")
    assert holder.post("/operator/sign-in", key=client).status == 422
    for visitor in (guest, holder):
        credentials = visitor.credentials()
        for method, address in routes:
            reply = visitor.send(method, address, credentials)
            assert (reply.status, reply.headers["Location"][:17]) == (303, "/operator/sign-in"), address
    assert guest.post("/operator/sign-in", key=api.key).status == 303
    assert guest.send("GET", "/operator/keys").status == 200


def test_the_overview_shows_health_and_counts_and_a_key_is_shown_once(operator, api, source):
    expect(operator.get_by_role("region", name="Queues")).to_contain_text("places.batch")
    expect(operator.get_by_role("region", name="Counts by country")).to_contain_text("United States")
    audit(operator)
    operator.get_by_role("link", name="Keys").press("Enter")
    operator.get_by_label("Name").fill(f"<i>{source}</i>")
    operator.keyboard.press("Enter")
    holder = Api(api.url, operator.get_by_label("Your new key").input_value())
    assert holder.get("/places", limit=1)["items"]
    audit(operator)
    operator.reload()
    assert holder.key not in operator.content()
    press(operator, f"Revoke <i>{source}</i>")
    expect(operator.get_by_text("The key is revoked.")).to_be_visible()
    assert holder.refusal("GET", "/places")[0] == 401


def test_an_import_is_previewed_corrected_and_followed(operator, api, source):
    operator.goto("/operator/import")
    operator.get_by_label("Source", exact=True).fill(source)
    operator.locator("[type=file]").set_input_files(
        {"name": "inns.csv", "mimeType": "text/csv", "buffer": SWAPPED.encode()}
    )
    press(operator, "Preview")
    expect(operator.get_by_role("alert")).to_contain_text("the menu for “name” under Columns")
    operator.get_by_label("name", exact=True).select_option("=Haus")
    expect(operator.get_by_role("alert")).to_contain_text("read ranking from “rating” and rating from “rank”")
    operator.get_by_label("ranking", exact=True).select_option("=rating")
    operator.get_by_label("rating", exact=True).select_option("=rank")
    expect(operator.get_by_role("region", name="The first rows")).to_contain_text(NAME)
    expect(operator.get_by_role("region", name="Rejected rows")).to_contain_text("Line 4")
    assert api.get("/places", source=source)["items"] == []
    audit(operator)
    press(operator, "Import 2 rows")
    expect(operator.locator(".stats")).to_contain_text(re.compile(r"Added\s*2"))
    audit(operator)
    assert [(one["rating"], one["ranking"]) for one in api.get("/places", source=source)["items"]] == [
        (4.5, 52),
        (4, 53),
    ]


def test_advice_names_the_forms_fields():
    advice = "Is this the ranking? Pass --column 'ranking=My rating' --column rating=rank."
    assert in_form_words(advice).endswith("read ranking from “My rating” and rating from “rank”.")


def test_a_waiting_job_can_be_cancelled_and_the_list_follows_another(operator, stack, api, source):
    worker = stack.child("places-batch")
    worker.suspend()
    try:
        jobs = [
            api.start_import("places", source, f"name,type\n{name},hotel") for name in ("Kept", "Dropped")
        ]
        operator.goto("/operator/jobs")
        kept, dropped = (
            operator.get_by_role("listitem").filter(has=operator.locator(f"#job-{job['id']}")) for job in jobs
        )
        expect(dropped.get_by_role("progressbar")).to_be_visible()
        audit(operator)
        press(dropped, "Cancel")
        expect(dropped).to_contain_text("Cancelled")
    finally:
        worker.resume()
    expect(kept).to_contain_text("Done")
    assert [place["name"] for place in api.get("/places", source=source)["items"]] == ["Kept"]


def test_a_models_score_shows_and_it_can_be_rolled_back(operator, api, database):
    with Session(database) as db, db.begin():
        version = add_version(db, "paper", {"name": "<u>Trial</u>"})
        version.contest = {
            "metric": "MAE",
            "higher_is_better": False,
            "held_out": 9,
            "new": 0.125,
            "current": 0.25,
        }
        serve(db, "paper", version)
        model = version.id
    try:
        operator.goto("/operator/models")
        row = operator.get_by_role("listitem").filter(has_text=model)
        expect(row).to_contain_text(re.compile(r"<u>Trial</u>.*MAE 0.125 against 0.250.*Serving", re.S))
        audit(operator)
        press(operator, "Roll back The paper’s classifiers")
        expect(row.get_by_role("button", name="Serve")).to_be_visible()
    finally:
        if api.get(f"/models/{model}")["serving"]:
            api.post("/models/rollback", slot="paper")
        api.call("DELETE", f"/models/{model}")


def test_a_suggestion_is_corrected_and_approved_and_its_user_explained(operator, api, source):
    site = api.client(sources=[source], user_source=source)
    for name in (f"{NAME} {source}", f"Spam {source}"):
        site.post("/suggestions", user="ann", name=name, type="hotel", country="PT")
    liked = api.get("/places", source="starter", q="Versailles")["items"][0]
    api.call("PUT", f"/users/{source}:ann/ratings/{liked['id']}", json={"rating": 5})
    operator.goto("/operator/approval")
    audit(operator)
    press(operator.get_by_role("form", name=f"Spam {source}"), "Turn down")
    expect(operator.get_by_text("The suggestion is turned down.")).to_be_visible()
    city = operator.get_by_role("form", name=f"{NAME} {source}").get_by_label("City")
    tab_to(operator, city)
    operator.keyboard.type("Porto\n")
    expect(operator.get_by_text("The place is in the catalogue.")).to_be_visible()
    assert [(one["name"], one["city"]) for one in site.get("/places")["items"]] == [
        (f"{NAME} {source}", "Porto")
    ]
    operator.goto(f"/operator/users?q={source}")
    operator.get_by_role("link", name=f"{source}:ann").press("Enter")
    first = api.post("/recommendations", user=f"{source}:ann", limit=12)["items"][0]
    expect(operator.get_by_role("article").first).to_contain_text(first["reasons"][0])
    audit(operator)
