import re

import numpy as np
import pytest
from playwright.sync_api import expect
from roamkin.gateway.web.insights import limits
from roamkin.gateway.web.insights.board import APART, SIDE, circles
from scipy.spatial.distance import pdist

from ..browser import audit, drop, tab_to
from ..photos import album
from ..profiler.uploads import zipped
from ..visitor import Visitor

NAME = "<img src=x onerror=alert(1)> Inn"
REVIEW = "Lovely <script>alert(1)</script> breakfast"


@pytest.fixture(scope="module")
def inn(api):
    """A place with HTML in its name and its review, a photo, and a visitor who has paired it."""
    rows = [f"1,{NAME},Zzyzx,US", "2,Other Inn,Bled,SI", "3,Night club,Bled,SI"]
    api.load("places", "insights", "\n".join(["id,name,city,country", *rows]), type="hotel")
    analysis = api.load("reviews", "insights", f"place,text,stars\n1,{REVIEW},5")["analysis"]
    api.load("pictures", "insights", zipped({"1.jpg": album()[0][1]}), name="pictures.zip")
    shown = ["insights:2", "insights:3"]
    for user in range(8):
        api.post(
            "/pairs", user=f"_web:secret{user}", place="insights:1", similar_place="insights:2", shown=shown
        )
    api.post(
        "/pairs", user="insights:theirs", place="insights:2", similar_place="insights:1", shown=shown[1:]
    )
    api.finish({"id": analysis})
    yield "insights:1"
    api.finish(api.call("DELETE", "/sources/insights"))


def test_circles_have_their_topics_areas_and_even_twins_can_be_tapped():
    drawn = circles([{"size": size, "x": x, "y": 0} for size, x in ((4, 0), (16, 0), (4, 0), *[(8, 1)] * 10)])
    assert drawn[1].radius / drawn[0].radius == pytest.approx(2, abs=0.01)
    assert pdist([(one.x, one.y) for one in drawn]).min() > APART - 2
    assert all(np.abs(np.array([one.x, one.y]) - SIDE / 2).max() + one.radius <= SIDE / 2 for one in drawn)


def test_the_board_of_the_catalogue_works_by_tap_and_by_keyboard(page):
    page.goto("/insights?country=IT&of=descriptions")
    expect(
        page.get_by_role("heading", name=re.compile(r"\d+ topics in descriptions of places in Italy"))
    ).to_be_visible()
    panel, topics = page.get_by_role("tabpanel"), page.get_by_role("tab")
    expect(panel.get_by_role("listitem")).to_have_count(15)
    tab_to(page, topics.first)
    page.keyboard.press("ArrowRight")
    expect(panel).to_contain_text("Topic 2")
    topics.first.locator("text").click()
    expect(panel).to_contain_text("Topic 1")
    page.get_by_text("Or paste your own texts").click()
    audit(page)
    page.get_by_label("Texts, one on each line").fill(f"{REVIEW}\nCold breakfast")
    page.get_by_role("button", name="Find their topics").press("Enter")
    expect(panel).to_contain_text(REVIEW)


def test_a_place_is_found_by_name_and_one_without_reviews_gets_its_country(desktop, inn):
    desktop.goto("/insights?where=onerror")
    expect(desktop.get_by_role("heading", name=f"1 topic in reviews of {NAME}")).to_be_visible()
    expect(desktop.get_by_role("tabpanel")).to_contain_text(REVIEW)
    desktop.goto("/insights?place=insights:2")
    expect(desktop.get_by_role("heading", name="descriptions of places in Slovenia")).to_be_visible()
    desktop.goto("/insights?where=Nowhereville")
    expect(desktop.get_by_text("Nothing to read here yet")).to_be_visible()


def test_the_photo_map_shows_the_catalogues_photos_and_then_the_visitors(page, inn):
    page.goto("/insights/photos?city=Zzyzx")
    expect(page.get_by_role("link", name=NAME)).to_have_attribute("href", "/places/insights%3A1")
    drop(page)
    expect(send := page.get_by_role("button", name="Map my photos")).to_be_enabled()
    send.press("Enter")
    expect(page.locator(".photo-map image[href^='data:']")).to_have_count(3)
    audit(page)


def test_synonyms_and_sentiment_answer(page):
    page.goto("/insights/words")
    page.get_by_label("A word or phrase").fill("entrance")
    page.keyboard.press("Enter")
    expect(page.get_by_role("list", name="Nearest words")).to_contain_text(
        re.compile("entry|gate|door"), timeout=90_000
    )
    page.get_by_role("button", name="A rant, in French").press("Enter")
    expect(page.get_by_text("That sounds negative")).to_be_visible()
    audit(page)


def test_the_network_names_places_but_no_person_and_no_other_sites_pair(page, inn):
    page.goto("/insights/network")
    expect(page.get_by_role("link", name=NAME)).to_be_visible()
    tab_to(page, page.locator(".group").first)
    assert not re.search("_web|secret|theirs|Other Inn is like", page.content())
    audit(page)


def test_a_guest_cannot_ask_for_much_or_often(stack):
    guest = Visitor(stack.url)
    too_much = [
        ("/insights/board", [("texts", "word\n" * (limits.MOST_TEXTS + 1))]),
        ("/insights/board", [("texts", "w" * (limits.MOST_CHARACTERS + 1))]),
        ("/insights/words/sentiment", [("text", "w" * (limits.LONGEST_REVIEW + 1))]),
        ("/insights/photos/map", [("pictures", ("a.jpg", b"x"))] * (limits.MOST_PHOTOS + 1)),
    ]
    assert [guest.post(*request).status for request in too_much] == [422] * 4
    assert [guest.send("GET", "/insights/words/synonyms").status for _ in range(27)] == [422] * 26 + [429]
