"""Rate limits, counted in Redis so that they hold across gateway processes."""

import math
import re
import time
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from threading import Lock, Thread

from flask import request
from limits import RateLimitItem, parse_many
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter, RateLimiter
from redis import RedisError

from ..common.logs import log
from ..common.problems import Problem
from ..common.settings import settings

_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([\d.]+):\d+")


class TooMany(Problem):
    retry_after: int

    def __init__(self, detail: str, retry_after: int) -> None:
        super().__init__(429, detail)
        self.retry_after = retry_after


class Counts:
    """From Redis's first failure until it answers again, this process counts alone and nobody waits on it."""

    def __init__(self, redis_url: str) -> None:
        storage = RedisStorage(
            redis_url, socket_connect_timeout=0.5, socket_timeout=0.5, max_connections=1000
        )
        self._shared, self._own = FixedWindowRateLimiter(storage), FixedWindowRateLimiter(MemoryStorage())
        self._outage = Lock()

    def add(self, rate: RateLimitItem, *key: str) -> int:
        """Count one more. The seconds to wait if that is too many, else 0."""
        if not self._outage.locked():
            try:
                return _add(self._shared, rate, key)
            except RedisError:
                if self._outage.acquire(blocking=False):
                    log.warning("Redis does not answer, so rate limits are counted in each process")
                    Thread(target=self._await_redis, daemon=True).start()
        return _add(self._own, rate, key)

    def _await_redis(self) -> None:
        time.sleep(1)
        while not self._shared.storage.check():
            time.sleep(1)
        self._outage.release()


def _add(limiter: RateLimiter, rate: RateLimitItem, key: tuple[str, ...]) -> int:
    if limiter.hit(rate, *key):
        return 0
    return max(1, math.ceil(limiter.get_window_stats(rate, *key).reset_time - time.time()))


@cache
def _counts() -> Counts:
    return Counts(settings().required("redis_url"))


class Throttle:
    """At most `rates`, such as "30/minute;200/hour", of `what`."""

    def __init__(self, what: str, rates: str) -> None:
        self.what, self.rates = what, parse_many(rates)

    def count(self, who: str | None = None) -> None:
        """For the request's address, unless `who` is given."""
        who = who or network_of(request.remote_addr or "")
        for rate in self.rates:
            if wait := _counts().add(rate, self.what, who):
                raise TooMany(f"Too many {self.what}: the limit is {rate}. Try again in {wait} s.", wait)


def network_of(address: str) -> str:
    """An IPv6 subscriber has a whole /64 to choose from, and some proxies write a port after the address."""
    if written := _WITH_PORT.fullmatch(address):
        address = written[1] or written[2] or ""
    try:
        found = ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(found, IPv6Address):
        return str(found.ipv4_mapped or ip_network((found.packed, 64), strict=False))
    return str(found)
