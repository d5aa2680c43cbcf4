"""Crawls as jobs, with the real stores and clock around them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import func, select

from ...common.job_runner import Handler, Paused, Run
from ...common.reviews import ReviewFields
from ..catalogue import PlaceFields
from ..reviews import store_reviews
from ..storing import store_places
from .options import TripAdvisorCrawl, WikivoyageCrawl, job_kind
from .tripadvisor import TripAdvisorCrawler
from .wikivoyage import WikivoyageCrawler


@dataclass
class _JobSurroundings:
    run: Run

    def save(self, progress: float, checkpoint: dict[str, Any]) -> None:
        self.run.save(progress, checkpoint)

    def store_places(self, places: Sequence[PlaceFields]) -> Mapping[str, int]:
        return store_places(self.run.db, places)

    def store_reviews(self, reviews: Sequence[ReviewFields]) -> Mapping[str, int]:
        return store_reviews(reviews)

    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


def _crawl(crawler: type[TripAdvisorCrawler | WikivoyageCrawler], run: Run) -> dict[str, Any]:
    # A site limits the key or the contact, so one crawl at a time visits it, however many workers there are.
    if not run.db.scalar(select(func.pg_try_advisory_lock(func.hashtextextended(run.job.kind, 0)))):
        raise Paused
    return crawler(run.job.options, run.job.checkpoint or {}, _JobSurroundings(run)).run()


JOBS: dict[str, Handler] = {
    job_kind(TripAdvisorCrawl.site): partial(_crawl, TripAdvisorCrawler),
    job_kind(WikivoyageCrawl.site): partial(_crawl, WikivoyageCrawler),
}
