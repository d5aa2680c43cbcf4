import pytest
import redis

from ..browser import SIZES, chromium, watched_page


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(autouse=True)
def unthrottled(stack):
    """Every test signs in from the same address, so each starts with a clean count."""
    with redis.Redis.from_url(stack.setting("redis_url")) as server:
        for key in server.scan_iter("LIMITS:*pages*"):
            server.delete(key)


@pytest.fixture(params=SIZES)
def page(request, browser, stack):
    """A new visitor, once on a phone in the dark theme and once at a desk in the light one."""
    scheme = "dark" if request.param == "phone" else "light"
    with watched_page(browser, stack.url, color_scheme=scheme, **SIZES[request.param]) as page:
        yield page


@pytest.fixture
def desktop(browser, stack):
    """A new visitor, for what does not depend on the screen."""
    with watched_page(browser, stack.url, **SIZES["desktop"]) as page:
        yield page
