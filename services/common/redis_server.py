"""The connection to Redis, which may be lost at any moment."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import kombu.exceptions
import redis

from .problems import Unavailable
from .settings import settings


def connect_redis(**options: Any) -> Any:
    url = settings().required("redis_url")
    return redis.Redis.from_url(url, protocol=2, socket_connect_timeout=2, socket_timeout=5, **options)


@cache
def redis_client() -> Any:
    """One pool for all of a process's threads."""
    return connect_redis()


@contextmanager
def reaching_redis() -> Iterator[Any]:
    try:
        yield redis_client()
    except (kombu.exceptions.OperationalError, redis.RedisError) as error:
        raise Unavailable("The task queue cannot be reached. Try again shortly.") from error
