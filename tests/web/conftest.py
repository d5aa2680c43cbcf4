import uuid

import pytest
import redis

from ..browser import SIZES, chromium, watched_page
from ..stack import eventually
from . import islands as invented


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(autouse=True)
def unthrottled(stack):
    """Every test signs in from the same address, so each starts with a clean count."""
    with redis.Redis.from_url(stack.setting("redis_url")) as server:
        for key in server.scan_iter("LIMITS:*"):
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


@pytest.fixture(scope="package")
def islands(api):
    """The source that holds the places and reviews of islands.py."""
    source = f"islands-{uuid.uuid4().hex[:8]}"
    api.load("places", source, invented.places())
    api.load("reviews", source, invented.reviews())
    eventually(
        lambda: api.get(f"/places/{source}:odd/opinions")["sentiment"]["count"] == len(invented.REVIEWS)
    )
    yield source
    api.finish(api.call("DELETE", f"/sources/{source}"))
