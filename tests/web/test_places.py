from playwright.sync_api import expect

from ..browser import audit, tab_to
from .islands import MARKUP


def test_places_are_found_by_name_country_city_and_type(page, islands):
    page.goto("/places")
    expect(page.locator(".place")).to_have_count(24)
    page.get_by_label("Country").select_option("TK")
    expect(page.locator(".place")).to_have_count(5)
    audit(page)
    page.get_by_label("City").select_option("Atafu")
    expect(page.locator(".place")).to_have_count(4)
    page.get_by_label("Country").select_option("NU")
    expect(page.locator(".place .where").first).to_contain_text("Alofi")
    page.get_by_label("Name").fill("zuvo 2")
    expect(page.locator(".place h3")).to_have_text(["Zuvo NU 2"])
    page.reload()
    expect(page.locator(".place h3")).to_have_text(["Zuvo NU 2"])
    page.get_by_label("Type").select_option("shop")
    expect(page.get_by_text("No place matches")).to_be_visible()


def test_a_places_page_shows_html_as_text_and_takes_feedback_by_keyboard(page, islands):
    page.goto(f"/places/{islands}:odd")
    expect(page.locator("h1")).to_have_text(f"Zuvo {MARKUP}")
    expect(page.locator(".facts")).to_contain_text(f"Guides {MARKUP}")
    expect(page.locator(".place")).to_have_count(4)
    expect(page.locator(".aspects")).to_contain_text(f"{MARKUP} wonderfully friendly")
    expect(page.locator(".topics .card").first).to_be_visible()
    expect(page.locator("img[src=x], a[href^=javascript]")).to_have_count(0)

    tab_to(page, page.get_by_role("button", name="4 stars"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("You gave it 4")).to_be_visible()
    expect(page.get_by_role("button", name="4 stars")).to_be_focused()
    tab_to(page, page.get_by_role("button", name="Save"))
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Saved", pressed=True)).to_be_focused()
    audit(page)
    for shelf in ("/you", "/you/rated"):
        page.goto(shelf)
        expect(page.locator(".place h3")).to_have_text([f"Zuvo {MARKUP}"])
    audit(page)
    page.locator(".place h3 a").click()
    page.get_by_role("button", name="Clear your rating").click()
    expect(page.get_by_text("Been there?")).to_be_visible()


def test_a_missing_place_shows_once_it_is_approved(page, api, source):
    page.goto(f"/places?q={source}")
    page.get_by_role("link", name="Add this place").click()
    page.get_by_label("Type").select_option("hotel")
    page.get_by_label("Country").select_option("PN")
    audit(page)
    page.get_by_label("City or town").press("Enter")
    expect(page.get_by_text("Waiting to be checked")).to_be_visible()
    assert api.get("/places", q=source)["items"] == []
    api.post(f"/suggestions/{api.get('/suggestions')['items'][0]['id']}/approve", source=source)
    page.reload()
    page.get_by_role("link", name=source).click()
    expect(page.get_by_text("No reviews yet")).to_be_visible()


def test_a_part_that_fails_to_load_says_so_in_its_place(desktop):
    desktop.route("**/lookalikes", lambda route: route.continue_(url=route.request.url.replace("paris", "x")))
    desktop.goto("/places/starter:paris-fr")
    expect(desktop.locator("[data-lazy]").get_by_role("alert")).to_contain_text("There is no place")
    expect(desktop.get_by_text("No reviews yet")).to_be_visible()
    assert "404" in desktop.faults.pop()


def test_a_wrong_address_gets_a_page_and_the_docs_need_no_other_host(desktop):
    assert desktop.goto("/places/starter:atlantis").status == 404
    expect(desktop.locator("h1")).to_have_text("This is off the map")
    audit(desktop)
    assert "404" in desktop.faults.pop()
    desktop.get_by_role("link", name="API").click()
    desktop.get_by_text("Make the profile of a place or an album").click()
    expect(desktop.get_by_role("button", name="Try it out")).to_be_visible()
