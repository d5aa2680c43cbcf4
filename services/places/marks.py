"""The places that a user has saved for later, or dismissed from their recommendations."""

from typing import Literal

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ..common.callers import UserPath, caller
from ..common.database import transaction
from ..common.paging import Page
from ..common.schemas import Input, Output
from ..common.web import routes
from .catalogue import find_place
from .tables import MarkRow
from .users import PlacePaging, UserPlacePath, hold_users

api = routes("Saved and dismissed places")

Kind = Literal["saved", "dismissed"]


class Marking(Input):
    mark: Kind = Field(description="A dismissed place is not recommended to this user")


class MarkQuery(PlacePaging):
    mark: Kind | None = None


class Mark(Output):
    place: str
    mark: Kind


class Marks(Page[Mark]):
    pass


def marks_of(db: Session, user_id: str) -> list[Mark]:
    rows = db.scalars(select(MarkRow).where(MarkRow.user_id == user_id).order_by(MarkRow.number))
    return [Mark(place=row.place_id, mark=row.mark) for row in rows]


@api.get("/users/<user>/marks", responses={200: Marks})
def get_marks(path: UserPath, query: MarkQuery) -> Marks:
    """List a user's saved and dismissed places, newest first"""
    theirs = select(MarkRow).where(MarkRow.user_id == path.user_id(), *query.among(MarkRow.place_id))
    if query.mark:
        theirs = theirs.where(MarkRow.mark == query.mark)
    with transaction() as db:
        rows, cursor = query.newest(db, theirs, MarkRow.number)
        return Marks(items=[Mark(place=row.place_id, mark=row.mark) for row in rows], next=cursor)


@api.put("/users/<user>/marks/<place>", responses={200: Mark})
def put_mark(path: UserPlacePath, body: Marking) -> Mark:
    """Save or dismiss a place; either replaces the other"""
    with transaction() as db:
        place = find_place(db, caller(), path.place, keep=True)
        hold_users(db, [path.user_id()])
        upsert = insert(MarkRow).values(user_id=path.user_id(), place_id=place.id, mark=body.mark)
        newer = {"mark": body.mark, "number": upsert.excluded.number}
        db.execute(upsert.on_conflict_do_update(index_elements=["user_id", "place_id"], set_=newer))
    return Mark(place=path.place, mark=body.mark)


@api.delete("/users/<user>/marks/<place>", responses={204: None})
def delete_mark(path: UserPlacePath) -> tuple[str, int]:
    """Leave a place neither saved nor dismissed"""
    with transaction() as db:
        db.execute(delete(MarkRow).where(MarkRow.user_id == path.user_id(), MarkRow.place_id == path.place))
    return "", 204
