import pytest
from playwright.sync_api import expect

from ..browser import browser_page, drop
from ..photos import album

expect.set_options(timeout=30_000)


@pytest.fixture
def page(stack):
    with browser_page(stack.url) as page:
        page.goto("/")
        yield page


def test_dropped_photos_give_a_profile_and_places_with_reasons(page):
    drop(page)
    expect(page.get_by_role("progressbar")).to_have_count(7)
    expect(page.locator(".place:has(.reasons li)")).to_have_count(12)
    page.get_by_role("button", name="More places").click()
    expect(page.locator(".place")).to_have_count(24)
    assert len(set(page.locator(".place").all_inner_texts())) == 24
    page.get_by_label("Type of place").select_option("hotel")
    expect(page.locator(".kind")).to_have_text(["hotel"] * 12)


def test_photos_can_be_picked_a_few_at_a_time_and_a_bad_one_removed(page):
    def pick(files):
        page.set_input_files(
            "#pictures",
            [{"name": name, "mimeType": "image/jpeg", "buffer": content} for name, content in files],
        )

    pick([("<b>notes.jpg", b"not a picture")])
    expect(page.locator("#count")).to_have_text("Add 2 more.")
    pick(album())
    expect(page.get_by_role("alert")).to_contain_text("<b>notes.jpg is not a picture")
    page.get_by_label("Remove <b>notes.jpg").click()
    page.get_by_role("button", name="Show my profile").click()
    expect(page.locator(".place")).to_have_count(12)


def test_a_sentence_finds_places_and_their_html_stays_text(page, api, source):
    name = "<img src=x onerror=alert(1)> Beach"
    api.load("places", source, f"name,type,country,description\n{name},attraction,TV,A sandy beach\n")
    page.get_by_label("No photos at hand?").fill("lazy days on a beach")
    page.keyboard.press("Enter")
    expect(page.locator(".lead")).to_contain_text("Sun & Chill-Out")
    page.get_by_label("Country").select_option("TV")
    expect(page.locator(".place h3")).to_have_text([name])
    page.get_by_label("Type of place").select_option("shop")
    expect(page.get_by_text("no such places yet")).to_be_visible()


def test_the_docs_page_works_with_no_other_host(page):
    page.goto("/docs")
    page.get_by_text("Recommend places from").click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
