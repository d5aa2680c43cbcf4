"""Users, who exist from their first write."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ..common.callers import Caller, caller
from ..common.schemas import Input, Name
from .tables import UserRow


class UserPath(Input):
    user: Name

    def user_id(self) -> str:
        return caller().user_id(self.user)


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
