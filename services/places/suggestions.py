"""Places that users find missing. Nobody else sees one until an operator approves it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from ..common.callers import UserPath, caller
from ..common.countries import country_code
from ..common.database import transaction
from ..common.ids import SourceName, fold
from ..common.paging import Page, Paging, Serial
from ..common.problems import Invalid, Problem
from ..common.schemas import Input, Name, Output
from ..common.tables import tidy
from ..common.web import routes
from .catalogue import Filters
from .editing import Changes, Kind, NewPlace, create_place
from .place_cells import one_line
from .tables import PlaceRow, SuggestionRow
from .users import hold_users

api = routes("Suggested places")
operator_api = routes("Suggested places", only="operator")

SOURCE = "suggested"
MOST_PENDING = 20
State = Literal["pending", "approved", "rejected"]
Line = Annotated[Name, AfterValidator(tidy), AfterValidator(one_line)]


class Proposal(Input):
    user: Name
    name: Line
    type: Kind
    country: Annotated[Name, AfterValidator(country_code)]
    city: Line | None = None
    description: Annotated[str, StringConstraints(max_length=2000), AfterValidator(tidy)] | None = None


class Approval(Changes):
    """Fields given here replace the user's."""

    source: SourceName | None = None


class SuggestionPath(Input):
    id: Serial


class SuggestionQuery(Paging):
    state: State | None = None


class Suggestion(Output):
    id: int
    user: str = Field(validation_alias="user_id")
    name: str
    type: str
    country: str
    city: str | None
    description: str | None
    source: str = Field(description="Where it goes if approved: a source that the suggesting key sees")
    state: State
    place: str | None = Field(validation_alias="place_id", description="The place that it became")
    created_at: datetime


class Suggestions(Page[Suggestion]):
    pass


def suggestions_of(db: Session, user_id: str) -> list[Suggestion]:
    rows = db.scalars(
        select(SuggestionRow).where(SuggestionRow.user_id == user_id).order_by(SuggestionRow.id)
    )
    return [Suggestion.model_validate(row) for row in rows]


@api.post("/suggestions", responses={201: Suggestion})
def suggest_place(body: Proposal) -> tuple[Suggestion, int]:
    """Suggest a missing place; repeating a suggestion that still waits counts once"""
    if not body.name:
        raise Invalid("name: a place must have one.")
    user_id, sources = caller().user_id(body.user), caller().sources
    told = {name: value or None for name, value in body.model_dump(exclude={"user"}).items()}
    with transaction() as db:
        _check_missing(db, body)
        hold_users(db, [user_id])
        pending = [earlier for earlier in suggestions_of(db, user_id) if earlier.state == "pending"]
        if same := [earlier for earlier in pending if earlier.model_dump(include=set(told)) == told]:
            return same[0], 201
        if len(pending) >= MOST_PENDING:
            raise Problem(
                409, f"{MOST_PENDING} suggestions already wait to be checked. Add more once they are."
            )
        source = SOURCE if sources is None or SOURCE in sources else sources[0]
        db.add(row := SuggestionRow(**told, user_id=user_id, source=source, state="pending"))
        db.flush()
        return Suggestion.model_validate(row), 201


def _check_missing(db: Session, proposal: Proposal) -> None:
    area = Filters(type=proposal.type, country=proposal.country, city=proposal.city or None)
    namesakes = select(PlaceRow.name).where(
        *area.conditions(caller()), PlaceRow.name_key == fold(proposal.name)
    )
    if fold(proposal.name) and (name := db.scalar(namesakes.limit(1))):
        raise Problem(409, f'"{name}" is listed already. If this is another, give its city.')


@api.get("/users/<user>/suggestions", responses={200: Suggestions})
def get_user_suggestions(path: UserPath, query: SuggestionQuery) -> Suggestions:
    """List a user's suggestions, newest first"""
    return _listed(query, SuggestionRow.user_id == path.user_id())


@operator_api.get("/suggestions", responses={200: Suggestions})
def get_suggestions(query: SuggestionQuery) -> Suggestions:
    """List everyone's suggestions, newest first"""
    return _listed(query)


def _listed(query: SuggestionQuery, *which: ColumnElement[bool]) -> Suggestions:
    wanted = select(SuggestionRow).where(
        *which, *([SuggestionRow.state == query.state] if query.state else [])
    )
    with transaction() as db:
        rows, cursor = query.newest(db, wanted, SuggestionRow.id)
        return Suggestions(items=[Suggestion.model_validate(row) for row in rows], next=cursor)


@operator_api.post("/suggestions/<id>/approve", responses={200: Suggestion})
def approve_suggestion(path: SuggestionPath, body: Approval) -> Suggestion:
    """Add a suggested place to the catalogue; send `{}` to take it as it is"""
    with transaction() as db:
        row = _pending(db, path.id)
        fields = body.model_dump(exclude_unset=True)
        for name in ("city", "country", "description"):
            fields.setdefault(name, getattr(row, name))
        fields |= {name: fields.get(name) or getattr(row, name) for name in ("name", "type", "source")}
        row.place_id, row.state = create_place(db, NewPlace(**fields)).id, "approved"
        db.get_one(PlaceRow, row.place_id).suggested = True
        return Suggestion.model_validate(row)


@operator_api.post("/suggestions/<id>/reject", responses={200: Suggestion})
def reject_suggestion(path: SuggestionPath) -> Suggestion:
    """Turn a suggestion down"""
    with transaction() as db:
        row = _pending(db, path.id)
        row.state = "rejected"
        return Suggestion.model_validate(row)


def _pending(db: Session, number: int) -> SuggestionRow:
    if not (row := db.get(SuggestionRow, number, with_for_update=True)):
        raise Problem(404, f"There is no suggestion {number}.")
    if row.state != "pending":
        raise Problem(409, f"Suggestion {number} has already been {row.state}.")
    return row
