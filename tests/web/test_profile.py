import io
import random

import pillow_heif
from PIL import Image
from playwright.sync_api import expect

from ..browser import audit, drop, settled, tab_to
from ..photos import album, flower, pagoda, saved


def pick(page, files):
    page.set_input_files("#picker", [{"name": name, "mimeType": "", "buffer": data} for name, data in files])


def names(page):
    settled(page)
    return page.locator(".place h3").all_inner_texts()


def test_ranked_photos_give_a_profile_whose_sliders_change_the_places(page):
    page.goto("/")
    drop(page)
    tab_to(page, page.get_by_label("Move flower.jpg earlier"))
    page.keyboard.press("Enter")
    expect(page.locator("#chosen .name")).to_have_text(["flower.jpg", "pagoda.jpg", "lake.jpg"])
    expect(page.locator("#send")).to_be_enabled()
    assert page.evaluate("[...pictures.files].map(file => file.name)") == [
        "flower.jpg",
        "pagoda.jpg",
        "lake.jpg",
    ]
    tab_to(page, page.get_by_role("button", name="Show my profile"))
    page.keyboard.press("Enter")
    expect(page.locator(".place:has(.reasons li)")).to_have_count(12)
    expect(page.get_by_role("slider")).to_have_count(7)
    expect(page.locator(".behind img").first).to_be_visible()
    audit(page)

    before = names(page)
    tab_to(page, page.get_by_role("slider", name="Action & Fun"))
    page.keyboard.press("End")
    expect(page.locator("#portrait h2")).to_have_text("Action & Fun")
    assert names(page) != before
    page.reload()
    expect(page.get_by_role("slider", name="Action & Fun")).to_have_value("100")


def test_photos_are_shrunk_dragged_pasted_and_a_bad_one_is_named(desktop):
    page, heic = desktop, io.BytesIO()
    pillow_heif.from_pillow(flower().resize((320, 214))).save(heic, quality=50)
    large = saved(Image.frombytes("RGB", (1600, 1200), random.Random(1).randbytes(3 * 1600 * 1200)))
    page.goto("/")
    pick(page, [("<b>notes.jpg", b"not a picture")])
    expect(page.locator("#count")).to_have_text("Add 2 more.")
    pick(page, [("large.jpg", large), ("flower.heic", heic.getvalue())])
    page.evaluate(
        """bytes => {
            const clipboardData = new DataTransfer();
            clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.jpg"));
            document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        list(saved(pagoda().resize((320, 214)))),
    )
    page.get_by_role("button", name="Show my profile").click()
    expect(page.get_by_role("alert")).to_contain_text("<b>notes.jpg is not a picture")
    page.get_by_label("Remove <b>notes.jpg").click()
    assert page.evaluate("createImageBitmap(pictures.files[0]).then(b => [b.width, b.height])") == [597, 448]

    tiles = page.locator("#chosen li")
    tiles.nth(1).hover()
    page.mouse.down()
    target = tiles.nth(0).bounding_box()
    page.mouse.move(target["x"] + 20, target["y"] + target["height"] / 2, steps=8)
    expect(tiles.first).to_have_text("flower.heic")
    page.mouse.up()
    assert page.evaluate("pictures.files[0].name") == "flower.heic"
    page.get_by_role("button", name="Show my profile").click()
    expect(page.locator(".place")).to_have_count(12)


def test_a_sentence_finds_places_that_can_be_narrowed_and_dismissed(page):
    page.goto("/")
    tab_to(page, page.get_by_role("radio", name="Photos"))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Tab")
    page.keyboard.type("lazy days on a beach\n")
    expect(page.locator("#portrait h2")).to_have_text("Sun & Chill-Out")
    page.get_by_role("button", name="More places").click()
    expect(page.locator(".place")).to_have_count(24)
    assert len(set(page.locator(".place h3 a").evaluate_all("links => links.map(a => a.href)"))) == 24

    page.get_by_label("Country").select_option("MV")
    expect(page.locator(".place .where").first).to_contain_text("Maldives")
    first = names(page)[0]
    page.get_by_role("button", name="Not for me").first.click()
    expect(page.get_by_text("We won’t recommend it again")).to_be_visible()
    page.reload()
    page.get_by_label("Country").select_option("MV")
    assert first not in names(page)


def test_loved_places_give_a_profile_and_are_not_recommended_back(page):
    page.goto("/")
    page.get_by_role("radio", name="Favourites").check()
    page.get_by_role("button", name="Find more like these").click()
    expect(page.get_by_role("alert")).to_contain_text("Search for a place you love")
    for name in ("Bondi Beach", "Copacabana Beach"):
        page.get_by_label("Search for places you love").fill(name)
        expect(page.locator("#matches")).to_contain_text(name)
        page.keyboard.press("Enter")
    expect(page.locator("#picked input:checked")).to_have_count(2)
    audit(page)
    page.keyboard.press("Enter")
    expect(page.locator("#portrait h2")).to_have_text("Sun & Chill-Out")
    expect(page.locator(".reasons").first).to_contain_text("which you liked")
    assert not {"Bondi Beach", "Copacabana Beach"} & set(names(page))


def test_waiting_and_a_lost_connection_show(desktop):
    page, held = desktop, []
    page.route("**/profile/pictures", lambda route: held.append(route))
    page.goto("/")
    pick(page, album())
    with page.expect_request("**/profile/pictures"):
        page.get_by_role("button", name="Show my profile").click()
    expect(page.get_by_text("Finding your places")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    expect(page.get_by_text("Finding your places")).to_be_hidden()
    page.faults.clear()
