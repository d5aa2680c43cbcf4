"""A private copy of users' feedback, on which the serving code can be tried with some of it held back."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import text
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.database import engine
from ..tables import FitRow, MarkRow, PairRow, PlaceRow, RatingRow, TallyRow, UserRow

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
        for table in (row.__tablename__ for row in (UserRow, RatingRow, TallyRow, PairRow, MarkRow, FitRow)):
            connection.execute(text(f"CREATE TEMPORARY TABLE {table} (LIKE places.{table} INCLUDING ALL)"))
            connection.execute(text(f"INSERT INTO pg_temp.{table} TABLE places.{table}"))
            connection.execute(text(f"ANALYZE pg_temp.{table}"))
        with Session(connection, expire_on_commit=False) as db:
            yield db
