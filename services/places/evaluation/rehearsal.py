"""A private copy of users' feedback, on which the serving code can be tried with some of it held back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import select, text
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.database import engine
from ..mirror.live import OWN_MIRROR
from ..mirror.mirror import LINKED, Mirror
from ..tables import FitRow, MarkRow, PairRow, PlaceRow, RatingRow, UserRow, is_any

OPERATOR = Caller(role="operator")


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
        for table in (row.__tablename__ for row in (UserRow, RatingRow, PairRow, MarkRow, FitRow)):
            connection.execute(text(f"CREATE TEMPORARY TABLE {table} (LIKE places.{table} INCLUDING ALL)"))
            connection.execute(text(f"INSERT INTO pg_temp.{table} TABLE places.{table}"))
            connection.execute(text(f"ANALYZE pg_temp.{table}"))
        with Session(connection, expire_on_commit=False) as db:
            db.info[OWN_MIRROR] = Mirror.read(db)
            yield db


def notice(db: Session, user_ids: Iterable[str]) -> Mirror:
    """Bring a rehearsal's mirror up to date with what has been done to these users."""
    mirror: Mirror = db.info[OWN_MIRROR]
    numbers = set(db.scalars(select(UserRow.number).where(is_any(UserRow.id)), {"wanted": list(user_ids)}))
    mirror.update(db, dict.fromkeys(("users", *LINKED), numbers))
    return mirror
