"""Makes the README's screenshots: `make screenshots`. They show only starter places and drawn covers."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from .browser import SIZES, chromium, settled, watched_page
from .stack import Stack

DOCS = Path(__file__).parents[1] / "docs"
VERSAILLES = "starter:versailles-palace-of-versailles"


def capture(page):
    settled(page)
    page.evaluate("document.activeElement.blur()")
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def at_a_desk(page):
    page.goto("/")
    page.get_by_label("Words").check()
    page.get_by_label("Describe the trip").fill("Old towns with good food, and a swim by the sea")
    page.keyboard.press("Enter")
    expect(page.locator(".place")).to_have_count(12)
    page.goto("/")
    capture(page).save(DOCS / "profile.webp", quality=82)
    page.goto(f"/twin/{VERSAILLES}/KR")
    capture(page).save(DOCS / "twin.webp", quality=82)


def on_a_phone(page):
    screens = []
    for address in ("/", f"/pair/{VERSAILLES}", "/places/starter:kyoto-jp"):
        page.goto(address)
        screens.append(capture(page))
    (width, height), gap = screens[0].size, 40
    sheet = Image.new("RGB", (3 * width + 4 * gap, height + 2 * gap), "#f1ebdf")
    for at, screen in enumerate(screens):
        sheet.paste(screen, (gap + at * (width + gap), gap))
    sheet.save(DOCS / "phone.webp", quality=82)


def take(url):
    with chromium() as browser:
        with watched_page(browser, url, viewport={"width": 1280, "height": 930}) as page:
            at_a_desk(page)
        with watched_page(browser, url, color_scheme="dark", **SIZES["phone"]) as page:
            on_a_phone(page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(Path(folder))
        try:
            take(stack.start().url)
        finally:
            stack.stop()
