"""The stack that the sweep calls. Its crawlers reach only the tests' loopback servers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.crawl.terra import Terra
from tests.crawl.wiki import Wiki
from tests.stack import Stack


@contextmanager
def running(folder: Path, *options: str) -> Iterator[Stack]:
    """Its data folder is `folder/home`."""
    with Terra() as terra, Wiki() as wiki:
        terra.fill(10, reviews=3)
        stack = Stack(
            folder,
            ROAMKIN_TRIPADVISOR_URL=f"{terra.url}/api",
            ROAMKIN_TRIPADVISOR_KEY=terra.key,
            ROAMKIN_WIKIVOYAGE_URL=f"{wiki.url}/w/api.php",
            ROAMKIN_CRAWL_CONTACT="operator@example.org",
            # The limits are still counted: each round is another visitor, and the key's is out of reach.
            ROAMKIN_TRUSTED_PROXIES="1",
            ROAMKIN_RATE_LIMIT="1000000/minute",
        )
        try:
            yield stack.start(*options)
        finally:
            stack.stop()
