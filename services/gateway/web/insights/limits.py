"""What a guest may make the server compute."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore

from ....common.problems import Unavailable

MOST_TEXTS = 200
MOST_CHARACTERS = 30_000
MOST_PHOTOS = 24
LONGEST_REVIEW = 2000
LONGEST_WORD = 60

_turns = BoundedSemaphore(3)


@contextmanager
def in_turn() -> Iterator[None]:
    """However many addresses ask, most of the gateway's threads stay free for travellers."""
    if not _turns.acquire(blocking=False):
        raise Unavailable("A lot of people are exploring just now. Try again in a moment.")
    try:
        yield
    finally:
        _turns.release()
