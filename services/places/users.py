"""Users, who exist from their first write."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field
from sqlalchemy import ColumnElement, false
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import InstrumentedAttribute, Session

from ..common.callers import Caller, UserPath
from ..common.catalogue import OneOrMore
from ..common.paging import Paging
from ..common.schemas import Storable
from .tables import UserRow


class UserPlacePath(UserPath):
    place: Storable


class PlacePaging(Paging):
    """For a list of what a user has said of places."""

    place: Annotated[list[Storable], Field(max_length=200), OneOrMore] = Field(
        [], description="Only these places"
    )

    def among(self, place_id: InstrumentedAttribute[str]) -> list[ColumnElement[bool]]:
        return [place_id.in_(self.place)] if self.place else []


def hold_users(db: Session, user_ids: Iterable[str]) -> None:
    """Create the users if need be, and make other writers for them wait for this transaction."""
    if ids := sorted(set(user_ids)):
        # An update that never applies still locks the row, and inserts it if an erasure took it meanwhile.
        locking = insert(UserRow).on_conflict_do_update(
            index_elements=["id"], set_={"created_at": UserRow.created_at}, where=false()
        )
        db.execute(locking, [{"id": user_id} for user_id in ids])


def users_of(asker: Caller) -> list[ColumnElement[bool]]:
    """A client meets only its own people."""
    return [UserRow.id.startswith(f"{asker.user_source}:", autoescape=True)] if asker.user_source else []
