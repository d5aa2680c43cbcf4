"""Connections to Postgres, made on first use so that each process has its own."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import cache
from select import POLLIN, poll
from typing import Any, ClassVar

from sqlalchemy import DateTime, Engine, Text, create_engine, event, make_url, select
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.exc import DisconnectionError
from sqlalchemy.orm import DeclarativeBase, Session, sessionmaker

from .settings import settings

_NOTICE_A_LOST_SERVER = {
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
}
_outer: ContextVar[Session | None] = ContextVar("outer", default=None)


class Table(DeclarativeBase):
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        datetime: DateTime(timezone=True),
        list[str]: ARRAY(Text),
        dict[str, Any]: JSONB(none_as_null=True),
    }


def connect(url: str) -> Engine:
    made = create_engine(
        make_url(url).set(drivername="postgresql+psycopg2"),
        pool_size=8,
        max_overflow=12,
        pool_timeout=5,
        pool_use_lifo=True,
        hide_parameters=True,
        connect_args=_NOTICE_A_LOST_SERVER,
    )
    event.listen(made, "checkout", _refuse_closed)
    return made


def _refuse_closed(connection: Any, *_: Any) -> None:
    """An idle connection has something to read only if the server left. A ping would cost a round trip."""
    idle = poll()
    idle.register(connection, POLLIN)
    if idle.poll(0):
        raise DisconnectionError


@cache
def engine() -> Engine:
    return connect(settings().required("database_url"))


@cache
def _sessions() -> sessionmaker[Session]:
    return sessionmaker(engine(), expire_on_commit=False)


@cache
def _readers() -> sessionmaker[Session]:
    return sessionmaker(engine().execution_options(isolation_level="AUTOCOMMIT"), autoflush=False)


def transaction() -> AbstractContextManager[Session]:
    return (_savepoints() or _sessions()).begin()


def reading() -> Session:
    """For `with`, around statements that need no transaction. It spares the trips for BEGIN and COMMIT."""
    return (_savepoints() or _readers())()


@contextmanager
def one_transaction() -> Iterator[Session]:
    """Until it ends, each `transaction()` of this thread is only a savepoint in this one."""
    with transaction() as db:
        token = _outer.set(db)
        try:
            yield db
        finally:
            _outer.reset(token)


def _savepoints() -> sessionmaker[Session] | None:
    if not (outer := _outer.get()):
        return None
    return sessionmaker(outer.connection(), expire_on_commit=False, join_transaction_mode="create_savepoint")


def after_commit(action: Callable[[], object]) -> None:
    """Call it after a `transaction()`. It acts at once, or when the `one_transaction()` around it commits."""
    if outer := _outer.get():
        event.listen(outer, "after_commit", lambda _: action())
    else:
        action()


def check_database() -> None:
    with reading() as db:
        db.execute(select(1))
