"""A real browser that records what went wrong and where it called."""

import re
import shutil
from contextlib import contextmanager
from functools import cache
from importlib.resources import files

from playwright.sync_api import expect, sync_playwright

from .photos import album

SIZES = {
    "phone": {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 860}},
}
# Chromium logs every refusal as an error. A form that is filled in wrongly is meant to be refused.
_REFUSAL = re.compile(r"Failed to load resource: .* status of (409|422)")
expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@contextmanager
def watched_page(browser, url, **options):
    """A new visitor's page, which must log no error and call no other host. `page.faults` lists both."""
    with browser.new_context(base_url=url, reduced_motion="reduce", **options) as context:
        page = context.new_page()
        faults = page.faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console",
            lambda line: line.type == "error" and not _REFUSAL.match(line.text) and faults.append(line.text),
        )
        page.on(
            "request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or faults.append(sent.url)
        )
        yield page
        assert not faults, faults


@contextmanager
def browser_page(url, **options):
    with chromium() as browser, watched_page(browser, url, **options) as page:
        yield page


@cache
def _axe():
    return (files("axe_playwright_python") / "axe.min.js").read_text()


def settled(page):
    page.wait_for_load_state()
    expect(page.locator(".htmx-request, [data-lazy] .loading")).to_have_count(0)


def audit(page):
    """The page as it stands has no serious or critical axe-core finding, and is no wider than the screen."""
    settled(page)
    if not page.evaluate("'axe' in window"):
        page.evaluate(_axe())
    violations = page.evaluate(
        "axe.run({resultTypes: ['violations'], preload: false}).then(r => r.violations)"
    )
    grave = [found for found in violations if found["impact"] in ("serious", "critical")]
    nodes = [(node["html"], node["failureSummary"]) for found in grave for node in found["nodes"]]
    assert not nodes, nodes
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def tab_to(page, target, most=150):
    """Reach an element with the Tab key alone."""
    handle = target.element_handle()
    for _ in range(most):
        if handle.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def sign_in_as_operator(page, key):
    page.goto("/operator/sign-in")
    page.get_by_label("Operator key").fill(key)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/operator")


def drop(page, files=None):
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [(name, list(content)) for name, content in files or album()],
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
