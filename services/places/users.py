"""Users, who exist from their first write."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import InstrumentedAttribute, Session

from ..common.callers import Caller, caller
from ..common.catalogue import OneOrMore
from ..common.paging import Paging
from ..common.schemas import Input, Name, Storable
from .tables import UserRow


class UserPath(Input):
    user: Name

    def user_id(self) -> str:
        return caller().user_id(self.user)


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
        db.execute(insert(UserRow).on_conflict_do_nothing(), [{"id": user_id} for user_id in ids])
        db.execute(
            select(UserRow.id).where(UserRow.id.in_(ids)).order_by(UserRow.id).with_for_update(key_share=True)
        )


def users_of(asker: Caller) -> list[ColumnElement[bool]]:
    """A client meets only its own people."""
    return [UserRow.id.startswith(f"{asker.user_source}:", autoescape=True)] if asker.user_source else []
