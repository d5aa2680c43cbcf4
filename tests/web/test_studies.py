import csv
import io
import re
import uuid

import pytest
from playwright.sync_api import expect
from roamkin.cli.client import Client
from roamkin.cli.encoder_folders import name_for_server

from ..browser import audit, drop, sign_in_as_operator, tab_to
from ..nlp.lab import tourbert_layout
from ..photos import album, flower, saved
from ..visitor import Visitor

TITLE = "<b>Summer</b> trips"


def press(scope, name, role="button"):
    scope.get_by_role(role, name=name).press("Enter")


def downloaded(page):
    with page.expect_download() as download:
        press(page, "Download CSV", "link")
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def shared_link(page, key, form, fill):
    """Sets a study up as an operator, and returns its report's address and its link."""
    page.on("dialog", lambda dialog: dialog.accept())
    sign_in_as_operator(page, key)
    page.goto("/operator/studies")
    form = page.get_by_role("form", name=form)
    fill(form)
    form.get_by_label("Title").fill(TITLE)
    audit(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Open", exact=True).and_(page.locator("h2 + .chip"))).to_be_visible()
    addresses = page.url, page.get_by_label("Link for participants").input_value()
    page.context.clear_cookies()
    return addresses


def test_the_five_steps_resume_and_reach_the_report(page, api):
    report, link = shared_link(page, api.key, "New profile study", lambda form: None)
    page.goto(link)
    expect(page.get_by_role("heading", name=TITLE)).to_be_visible()
    audit(page)
    page.get_by_role("checkbox").press("Space")
    press(page, "Begin")
    expect(page.get_by_text("Step 2 of 5")).to_be_visible()
    page.goto(link)
    drop(page)
    expect(page.get_by_role("button", name="Next")).to_be_enabled()
    press(page, "Next")
    expect(page.get_by_text("Step 3 of 5")).to_be_visible()
    for _ in range(3):  # The third moves nothing.
        press(page, "Move lake.jpg earlier")
    audit(page)
    press(page, "Show my profile")
    expect(page.get_by_text("Step 4 of 5")).to_be_visible()
    page.goto(link)
    audit(page)
    press(page, "On to the questions", "link")
    expect(page.get_by_text("Step 5 of 5")).to_be_visible()
    for name in ("q01", "q02", "q03", "q04", "q05", "q08", "q09", "q10", "q11"):
        page.locator(f"[name={name}]").first.press("ArrowDown")
    page.get_by_role("slider", name="Action & Fun").press("End")
    page.get_by_role("textbox").fill("=1+1")
    audit(page)
    press(page, "Send my answers")
    expect(page.get_by_role("heading", name="Thank you!")).to_be_visible()

    sign_in_as_operator(page, api.key)
    page.goto(report)
    expect(page.get_by_role("region", name="Table 3")).to_contain_text("Action & Fun")
    audit(page)
    [row] = downloaded(page)
    assert (row["q05"], row["q12"], row["reranks"]) == ("1", "'=1+1", "2")
    behaviour = api.get(f"/studies/{link.split('/')[-1]}/report")["behaviour"]
    assert behaviour["factors_adjusted"]["overall"]["mean"] == 1
    page.goto(link)
    press(page, "Withdraw")
    expect(page.get_by_text("You have withdrawn")).to_be_visible()
    page.goto(report)
    expect(page.get_by_text("0 people have begun")).to_be_visible()
    press(page, "Delete")
    expect(page.get_by_text("The study and its answers are deleted.")).to_be_visible()


def test_a_closed_study_and_a_wrong_link_say_so(stack, api):
    study, guest = api.post("/studies", title="Short")["id"], Visitor(stack.url)
    assert guest.post(f"/studies/{study}/consent", consent="").status == 422
    assert guest.post(f"/studies/{study}/consent", consent="on").status == 303
    assert b"Please answer" in guest.post(f"/studies/{study}/answers", q01="x").data
    api.call("PATCH", f"/studies/{study}", json={"open": False})
    assert re.search(b"This study has closed.*Withdraw", guest.send("GET", f"/studies/{study}").data, re.S)
    api.call("DELETE", f"/studies/{study}")
    assert {guest.send("GET", f"/studies{kind}/{uuid.uuid4()}").status for kind in ("", "/photos")} == {404}


@pytest.fixture(scope="module")
def encoders(api, tmp_path_factory):
    folder, client = tmp_path_factory.mktemp("encoders"), Client(api.url, api.key)
    made = [name_for_server(client, str(tourbert_layout(folder / f"tiny{seed}", seed))) for seed in (0, 1)]
    yield made
    for model in made:
        api.call("DELETE", f"/models/{model}")


def test_clusters_are_rated_by_tap_or_key_and_the_link_resumes(page, api, encoders):
    def fill(form):
        photos = [*album(), ("turned.jpg", saved(flower().rotate(180)))]
        form.get_by_label("Photos").set_input_files(
            [{"name": name, "mimeType": "image/jpeg", "buffer": content} for name, content in photos]
        )
        form.get_by_label("First encoder").fill(encoders[0])
        form.get_by_label("Second encoder").fill(encoders[1])

    report, link = shared_link(page, api.key, "New photo-cluster study", fill)
    count = api.get(f"/cluster-studies/{link.split('/')[-1]}")["clusters"]
    page.goto(link)
    audit(page)
    tab_to(page, page.get_by_role("button", name="Start"))
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"Group 1 of {count}")).to_be_visible()
    audit(page)
    assert "tiny" not in page.content()
    page.keyboard.press("2")
    expect(page.get_by_text(f"Group 2 of {count}")).to_be_visible()
    page.goto(link)
    press(page, f"Go on: 1 of {count} done")
    for position in range(2, count + 1):
        expect(page.get_by_text(f"Group {position} of {count}")).to_be_visible()
        page.get_by_role("button", name="7, very different").click()
    expect(page.get_by_role("heading", name="Thank you!")).to_be_visible()

    sign_in_as_operator(page, api.key)
    page.goto(report)
    expect(page.locator(".stats").first).to_contain_text(re.compile(r"Finished\s*1"))
    audit(page)
    assert [row["rating"] for row in downloaded(page)] == ["2", *"7" * (count - 1)]
    press(page, "Delete")
    expect(page.get_by_text("The study and its answers are deleted.")).to_be_visible()
