"""What every crawl does: pace its requests, wait out failures, store its finds and keep its position."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from pydantic import BaseModel

from ...common.job_runner import Paused
from ...common.problems import Problem
from ...common.reviews import ReviewFields
from ..catalogue import PlaceFields
from .sites import Failure, Site

TURN_SECONDS = 30
"""How long a crawl keeps a worker before the jobs behind it get a turn."""
TRIES = 5
TRIES_WHEN_LIMITED = 11
"""Enough for the growing waits to outlast a daily limit."""
LONGEST_BACKOFF = 6 * 3600
BATCH = 256
NOTES_KEPT = 100


class Surroundings(Protocol):
    """The stores and the clock."""

    def save(self, progress: float, checkpoint: dict[str, Any]) -> None: ...
    def store_places(self, places: Sequence[PlaceFields]) -> Mapping[str, int]: ...
    def store_reviews(self, reviews: Sequence[ReviewFields]) -> Mapping[str, int]: ...
    def now(self) -> float: ...
    def sleep(self, seconds: float) -> None: ...


class Position(BaseModel):
    """A crawl's checkpoint."""

    # Finds wait here until they are stored, so an outage of ours never fetches or buys them again.
    places: list[PlaceFields] = []
    reviews: list[ReviewFields] = []
    seen: set[str] = set()
    place_counts: Counter[str] = Counter(added=0, updated=0, unchanged=0)
    review_counts: Counter[str] = Counter(added=0, updated=0, unchanged=0)
    skipped: int = 0
    notes: list[str] = []
    progress: float = 0
    failures: int = 0
    not_before: float = 0


class Crawler[At: Position](ABC):
    def __init__(self, site: Site, at: At, world: Surroundings):
        self.site, self.at, self.world = site, at, world

    @abstractmethod
    def finished(self) -> bool: ...

    @abstractmethod
    def step(self) -> None:
        """Make at most one request, and move the position on only if it succeeds."""

    @abstractmethod
    def progress(self) -> float: ...

    def give_up(self, failure: Failure) -> None:
        """Deal with a request that will not be tried again."""
        raise Problem(502, f"{failure}. The places stored so far are kept.")

    def result(self) -> dict[str, Any]:
        return {**self.at.place_counts, "skipped": self.at.skipped, "notes": self.at.notes}

    def run(self) -> dict[str, Any]:
        turn_ends = self.world.now() + TURN_SECONDS
        while True:
            if self.at.places or self.at.reviews:
                self._store_some()
            elif self.finished():
                return self.result()
            elif self.at.not_before > turn_ends:
                raise Paused
            else:
                self._try_step()
            self.save()
            if self.world.now() > turn_ends:
                raise Paused

    def save(self) -> None:
        self.at.progress = max(self.at.progress, min(self.progress(), 0.99))
        self.world.save(self.at.progress, self.at.model_dump(mode="json"))

    def pace(self, gap: float) -> None:
        """Wait before a request, the first too: another crawl may have just left the site."""
        self.world.sleep(max(gap, self.at.not_before - self.world.now()))

    def keep(self, place: PlaceFields) -> bool:
        """Queue a place for storing, unless this crawl has met it before."""
        if place.id in self.at.seen:
            return False
        self.at.seen.add(place.id)
        self.at.places.append(place)
        return True

    def note(self, text: str) -> None:
        if text not in self.at.notes and len(self.at.notes) < NOTES_KEPT:
            self.at.notes.append(text)

    def _try_step(self) -> None:
        try:
            self.step()
        except Failure as failure:
            self.at.failures += 1
            if failure.passing and self.at.failures < (
                TRIES_WHEN_LIMITED if failure.status == 429 else TRIES
            ):
                backoff = min(5 * 4 ** (self.at.failures - 1), LONGEST_BACKOFF)
                self.at.not_before = self.world.now() + max(failure.wait, backoff)
                return
            self.give_up(failure)
        self.at.failures = 0

    def _store_some(self) -> None:
        at = self.at
        if at.places:
            at.place_counts.update(self.world.store_places(at.places[:BATCH]))
            del at.places[:BATCH]
        else:
            at.review_counts.update(self.world.store_reviews(at.reviews[:BATCH]))
            del at.reviews[:BATCH]
