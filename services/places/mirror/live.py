"""This process's mirror, which follows the database."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from ...common.database import check_database, engine, reading
from ...common.logs import log
from ...common.problems import Unavailable
from .changes import Position, prune
from .mirror import Mirror

OWN_MIRROR = "mirror"
"""The key, in a session's `info`, of a mirror that stands in for the live one."""
FOLLOW_SECONDS = 1
PRUNE_SECONDS = 600


class Follower:
    def __init__(self, database: Engine) -> None:
        self._database = database.execution_options(isolation_level="REPEATABLE READ")
        self._lock = threading.Lock()
        self._mirror = Mirror()
        self._position: Position | None = None
        self.loaded = False

    @contextmanager
    def current(self, db: Session) -> Iterator[Mirror]:
        """The mirror, with all that was committed before this call. No other thread has it meanwhile."""
        position = self._position
        behind = not position or position.is_behind(db)
        with self._lock:
            if behind or not self._position:
                self._catch_up()
            yield self._mirror

    def _catch_up(self) -> None:
        with Session(self._database) as db:
            now = Position.now(db)
            changes = self._position.changes_until(now, db) if self._position else None
            if changes is None or changes:
                self._position = None  # If this fails half-way, the next use starts afresh.
            if changes is None:
                self._mirror = Mirror()  # First, so that two are never in memory at once.
                self._mirror = Mirror.read(db)
            else:
                self._mirror.update(db, changes)
            self._position, self.loaded = now, True


@cache
def _follower() -> Follower:
    follower = Follower(engine())
    threading.Thread(target=_follow, args=[follower], name="mirror", daemon=True).start()
    return follower


def _follow(follower: Follower) -> None:
    """So that no request waits for a whole import to be read, and what is erased soon leaves memory."""
    pruned = time.monotonic()
    while True:
        try:
            with reading() as db:
                with follower.current(db):
                    pass
                if time.monotonic() > pruned + PRUNE_SECONDS:
                    pruned = time.monotonic()
                    prune(db)
        except OperationalError:
            pass  # Requests and the readiness probe report a database that is away.
        except Exception:
            log.exception("the mirror could not follow the database")
        time.sleep(FOLLOW_SECONDS)


_starting = threading.Lock()


def _live() -> Follower:
    with _starting:
        return _follower()


@contextmanager
def mirrored(db: Session) -> Iterator[Mirror]:
    """Hold it briefly, and keep nothing of it but copies."""
    if OWN_MIRROR in db.info:
        yield db.info[OWN_MIRROR]
    else:
        with _live().current(db) as mirror:
            yield mirror


def check_mirror() -> None:
    check_database()
    if not _live().loaded:
        raise Unavailable("The places service is still reading the catalogue.")
