"""A private copy of users' feedback, on which the serving code can be tried with some of it held back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select, text
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.database import engine
from ..mirror.live import OWN_MIRROR
from ..mirror.mirror import LINKED, Mirror
from ..tables import FitRow, MarkRow, PairRow, PlaceRow, RatingRow, UserRow, is_any

OPERATOR = Caller(role="operator")
_INDEXES = text("SELECT indexdef FROM pg_indexes WHERE schemaname = 'places' AND tablename = :table")


@contextmanager
def rehearsal() -> Iterator[Session]:
    """A session in which the places schema is a set of temporary tables. No live row is written or locked."""
    with engine().connect() as connection:
        connection.execution_options(
            isolation_level="REPEATABLE READ", schema_translate_map={"places": "pg_temp"}
        )
        connection.detach()  # The temporary tables go when it closes.
        catalogue = PlaceRow.__tablename__
        connection.execute(text(f"CREATE TEMPORARY VIEW {catalogue} AS TABLE places.{catalogue}"))
        for row in (UserRow, RatingRow, PairRow, MarkRow, FitRow):
            _copy(connection, row.__tablename__)
        with Session(connection, expire_on_commit=False) as db:
            db.info[OWN_MIRROR] = Mirror.read(db)
            yield db


def _copy(connection: Connection, table: str) -> None:
    """The indexes come last, since building one whole is several times as quick."""
    like = f"LIKE places.{table} INCLUDING ALL EXCLUDING INDEXES"
    connection.execute(text(f"CREATE TEMPORARY TABLE {table} ({like})"))
    connection.execute(text(f"INSERT INTO pg_temp.{table} TABLE places.{table}"))
    for index in connection.scalars(_INDEXES, {"table": table}).all():
        connection.exec_driver_sql(index.replace(" ON places.", " ON pg_temp."))
    connection.execute(text(f"ANALYZE pg_temp.{table}"))


def notice(db: Session, user_ids: Iterable[str]) -> Mirror:
    """Bring a rehearsal's mirror up to date with what has been done to these users."""
    mirror: Mirror = db.info[OWN_MIRROR]
    numbers = set(db.scalars(select(UserRow.number).where(is_any(UserRow.id)), {"wanted": list(user_ids)}))
    mirror.update(db, dict.fromkeys(("users", *LINKED), numbers))
    return mirror
