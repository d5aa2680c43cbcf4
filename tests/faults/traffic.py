"""A steady mix of requests that remembers what it was promised, and then checks that against the API."""

import random
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, permutations, product

import pytest
from urllib3.exceptions import HTTPError

from ..places.sample import catalogue
from ..stack import eventually

USERS = 8
PAUSE = 0.15


class Traffic:
    def __init__(self, api, seed, import_rows):
        self.api, self.seed, self.import_rows = api, seed, import_rows
        self.source = f"drill-{uuid.uuid4().hex[:8]}"
        self.users = [f"{self.source}:{number}" for number in range(USERS)]
        self.pairs, self.ratings, self.imports = set(), {}, []
        self.reads, self.slowest_refusal, self.repeated = Counter(), 0.0, 0
        self._latest, self._over = {}, threading.Event()

    def __enter__(self):
        self.api.load("places", self.source, catalogue())
        self.places = sorted(
            place["id"] for place in self.api.get("/places", source=self.source, limit=200)["items"]
        )
        self._jobs_before = self._import_jobs()
        self._threads = ThreadPoolExecutor(4)
        loops = (self._read, self._pair, self._rate, self._import)
        self._loops = [self._threads.submit(loop, random.Random(self.seed)) for loop in loops]
        return self

    def __exit__(self, *_):
        self._over.set()
        self._threads.shutdown()
        for loop in self._loops:
            loop.result()

    def _try(self, method, path, **request):
        """The reply, or None if the request may be sent again."""
        began = time.monotonic()
        with suppress(HTTPError):
            reply = self.api.send(method, path, **request)
            if reply.status < 300:
                return reply
            assert reply.status in (409, 429, 503), (path, reply.data)
            assert "Retry-After" in reply.headers, (path, reply.data)
            self.slowest_refusal = max(self.slowest_refusal, time.monotonic() - began)
        return None

    def _write(self, kind, method, path, **request):
        request["headers"] = {"Idempotency-Key": uuid.uuid4().hex}

        def send():
            return eventually(lambda: self._try(method, path, **request), 120).json()

        self._latest[kind] = send, (reply := send())
        return reply

    def repeat_latest_writes(self):
        """As a client would whose reply was lost."""
        for send, reply in list(self._latest.values()):
            assert send() == reply
            self.repeated += 1

    def _read(self, chance):
        while not self._over.wait(PAUSE):
            place, user = chance.choice(self.places), chance.choice(self.users)
            wish = chance.choice([{"user": user}, {"text": "a quiet beach"}]) | {"source": self.source}
            method, path, request = chance.choice(
                [
                    ("GET", f"/places/{place}", {}),
                    ("GET", f"/places/{place}/similar", {"fields": {"user": user, "source": self.source}}),
                    ("POST", "/recommendations", {"json": wish}),
                ]
            )
            self.reads[bool(self._try(method, path, **request))] += 1

    def _pair(self, chance):
        choices = list(product(self.users, permutations(self.places, 2)))
        for user, (place, similar) in chance.sample(choices, len(choices)):
            if self._over.wait(PAUSE):
                return
            self._write(
                "pair", "POST", "/pairs", json={"user": user, "place": place, "similar_place": similar}
            )
            self.pairs.add((user, place, similar))

    def _rate(self, chance):
        while not self._over.wait(PAUSE):
            user, place, stars = chance.choice(self.users), chance.choice(self.places), chance.randint(1, 5)
            self._write("rating", "PUT", f"/users/{user}/ratings/{place}", json={"rating": stars})
            self.ratings[user, place] = stars

    def _import(self, _):
        for number in count():
            rows = "".join(f"{number}-{row},Inn {number} {row},hotel\n" for row in range(self.import_rows))
            form = {"file": ("inns.csv", f"id,name,type\n{rows}"), "source": self.source}
            self.imports.append(job := self._write("import", "POST", "/imports/places", fields=form))
            while job["state"] in ("queued", "running"):
                if self._over.wait(PAUSE):
                    return
                job = ((reply := self._try("GET", f"/jobs/{job['id']}")) and reply.json()) or job

    def _every(self, path):
        page = self.api.get(path, limit=200)
        yield from page["items"]
        while page["next"]:
            page = self.api.get(path, limit=200, cursor=page["next"])
            yield from page["items"]

    def _import_jobs(self):
        return {job["id"] for job in self._every("/jobs") if job["kind"] == "places.import"}

    def check(self):
        """Everything that was acknowledged is stored, once, and nothing else is."""
        for job in map(self.api.finish, self.imports):
            assert job["state"] == "done", job
            assert [job["result"][count] for count in ("added", "unchanged")] == [self.import_rows, 0], job
        assert self._import_jobs() - self._jobs_before == {job["id"] for job in self.imports}
        counts = self.api.get("/counts", source=self.source)
        assert counts["by_type"]["hotel"] == len(self.imports) * self.import_rows
        for user in self.users:
            pairs = list(self._every(f"/users/{user}/pairs"))
            stored = sorted((user, pair["place"], pair["similar_place"]) for pair in pairs)
            assert stored == sorted(pair for pair in self.pairs if pair[0] == user)
            learnt = self.api.get(f"/users/{user}/cognition")["pattern"]["meaning"]
            assert learnt == pytest.approx(sum(pair["features"]["meaning"] for pair in pairs), abs=0.05)
        assert self.ratings == {
            (user, rating["place"]): rating["rating"]
            for user in self.users
            for rating in self._every(f"/users/{user}/ratings")
        }

    def clear_away(self):
        assert self.api.finish(self.api.call("DELETE", f"/sources/{self.source}"))["state"] == "done"
