from playwright.sync_api import expect

from ..browser import audit, tab_to
from ..visitor import Visitor
from .islands import MARKUP


def pairs(page):
    return page.request.get("/you/data.json").json()["pairs"]


def test_a_pair_takes_two_taps_and_can_be_undone(page, islands):
    page.goto("/pair")
    page.get_by_label("Country").select_option("TK")
    page.get_by_role("link", name="Zuvo <img").click()
    expect(page.locator(".offers .place")).to_have_count(4)
    expect(page.locator(".offers")).not_to_contain_text("Tokelau")
    audit(page)
    page.get_by_role("button", name="This one").nth(2).click()
    expect(page.locator(".couple")).to_contain_text(f"Zuvo {MARKUP} is like")
    expect(page.get_by_label("Country")).to_have_value("TK")
    expect(page.locator(".shift.good").first).to_contain_text("+")
    audit(page)
    [pair] = pairs(page)
    assert (pair["shown"].index(pair["similar_place"]), pair["changes"]) == (2, 0)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("That pair is undone")).to_be_visible()
    assert pairs(page) == []


def test_asking_for_others_is_counted_through_a_break_and_a_search(page, islands):
    page.goto(f"/pair/{islands}:TK-1")
    for words in ("once", "2 times"):
        tab_to(page, page.get_by_role("link", name="Show me others"))
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"asked for others {words}")).to_be_visible()
    page.goto("/pair")
    page.get_by_role("link", name="Carry on").click()
    page.get_by_label("Know a better match?").fill("zuvo nr 3")
    tab_to(page, page.locator("#own").get_by_role("button", name="Zuvo NR 3"))
    page.keyboard.press("Enter")
    expect(page.locator(".couple")).to_contain_text("Zuvo TK 1 is like Zuvo NR 3")
    [pair] = pairs(page)
    assert (pair["changes"], len(set(pair["shown"]))) == (2, 12)
    page.get_by_role("link", name="1 pair").click()
    expect(page.locator(".couple")).to_have_count(1)


def test_someone_who_pairs_alike_recommends_their_other_places(stack, islands):
    first, second = Visitor(stack.url), Visitor(stack.url)
    assert "No kindred spirits" in second.read("/pair/like-minded")
    for visitor, country in ((first, "NR"), (first, "TK"), (second, "NR")):
        shown = [("shown", f"{islands}:NU-{at}") for at in range(4)]
        visitor.post(f"/pair/{islands}:{country}-0", shown, similar_place=f"{islands}:NU-1")
    offered = second.read("/pair/like-minded")
    assert "Zuvo TK 0" in offered
    assert "Zuvo NU 1" not in offered


def test_the_versailles_of_korea_has_reasons_and_an_address(page, stack):
    page.goto("/twin")
    tab_to(page, page.get_by_label("A place you know"))
    page.keyboard.type("versailles")
    expect(page.get_by_role("radio", checked=True)).to_have_accessible_name(
        "Palace of Versailles Attraction · Versailles, France"
    )
    page.get_by_label("Find its twin in").select_option("KR")
    audit(page)
    page.get_by_label("A place you know").press("Enter")
    expect(page.locator("h1")).to_contain_text("The Palace of Versailles of South Korea is")
    expect(page.locator(".twins .where").last).to_contain_text("South Korea")
    expect(page.locator(".why .reasons li").first).to_be_visible()
    page.get_by_role("button", name="Share this").click()
    expect(page.locator("#link input")).to_have_value(page.url)
    audit(page)
    twin = page.locator(".twins h3").last.inner_text()
    assert f'of South Korea is {twin}">' in Visitor(page.url).read("")


def test_a_twin_is_sought_among_other_types_and_may_not_exist(stack, islands):
    visitor = Visitor(stack.url)
    assert "we looked at every kind of place" in visitor.read("/twin/starter:paris-fr/NU")
    nowhere = visitor.read(f"/twin/{islands}:odd/BV")
    assert "Still to be discovered" in nowhere
    assert MARKUP not in nowhere
    assert visitor.send("GET", "/twin/starter:paris-fr/Narnia").status == 404
