"""A real browser that records what went wrong and where it called."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from .photos import album


@contextmanager
def browser_page(url, **options):
    """A page that must log no script error and call no other host."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        page = browser.new_page(base_url=url, **options)
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console",
            lambda line: (
                line.type == "error" and "status of 422" not in line.text and faults.append(line.text)
            ),
        )
        page.on(
            "request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or faults.append(sent.url)
        )
        yield page
        assert faults == []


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
