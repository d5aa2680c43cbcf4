"""A crawler's surroundings in memory, with a clock that only sleeping moves."""

import json
from collections import Counter

from roamkin.common.job_runner import Paused
from roamkin.common.problems import Unavailable


class Killed(BaseException):
    pass


class World:
    def __init__(self):
        self.places, self.reviews = {}, {}
        self.time = 0.0
        self.saves = self.pauses = self.outages = 0
        self.dies_at = lambda save: False

    def crawl(self, crawler, **options):
        """Run a crawl to its end as the job runner would, from the checkpoint after each interruption."""
        self.checkpoint = "{}"
        while True:
            self.uncommitted = {}
            try:
                return crawler(options, json.loads(self.checkpoint), self).run()
            except Paused:
                self.pauses += 1
                self.time = max(self.time + 5, json.loads(self.checkpoint)["not_before"] - 10)
            except Killed, Unavailable:
                pass

    def save(self, progress, checkpoint):
        self.saves += 1
        if self.dies_at(self.saves):
            raise Killed
        self.checkpoint = json.dumps(checkpoint, sort_keys=True)
        self.places |= self.uncommitted

    def store_places(self, places):
        if self.outages:
            self.outages -= 1
            raise Unavailable("No nlp worker answered in time.")
        return _write(places, self.places, self.uncommitted)

    def store_reviews(self, reviews):
        assert all(review.place in self.places for review in reviews)
        return _write(reviews, self.reviews, self.reviews)

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds

    def named(self):
        return {place.name: place for place in self.places.values()}


def _write(rows, before, after):
    counts = Counter(
        "added" if row.id not in before else "unchanged" if row == before[row.id] else "updated"
        for row in rows
    )
    after.update((row.id, row) for row in rows)
    return counts
