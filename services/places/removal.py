"""Taking places, sources and users out of every service.

The other services forget first. If one is down the job is tried again, and finds its work still here.
"""

from typing import Any
from urllib.parse import quote

from sqlalchemy import ColumnElement, delete, exists, or_, select
from sqlalchemy.orm import Session

from ..common.callers import SERVICE
from ..common.job_runner import Paused, Run
from ..common.peers import ask
from ..common.problems import Unavailable, answer
from ..common.reviews import Forgetting
from .cognition.pairs import remove_pairs, touching
from .corrections import drop_unsent
from .crawl.schedules import forget_schedules
from .ratings import remove_ratings
from .tables import MarkRow, PairRow, PlaceRow, RatingRow, SuggestionRow, UnsentCorrectionRow, UserRow

_OTHERS = ("nlp", "profiler")


def forget_elsewhere(**what: Any) -> None:
    try:
        for service in _OTHERS:
            answer(ask(service, "POST", "/internal/forget", SERVICE, json=Forgetting(**what).model_dump()))
    except Unavailable as error:
        raise Paused from error  # However long it takes, a removal is never given up.


def holds_source(db: Session, source: str) -> bool:
    """A site may have brought no places, only reviews, or users who corrected a profile or joined a study."""
    here = or_(*(exists().where(table.source == source) for table in (PlaceRow, RatingRow, PairRow)))
    return db.scalar(select(here)) or any(
        answer(ask(service, "GET", f"/internal/sources/{quote(source)}", SERVICE))["held"]
        for service in _OTHERS
    )


def remove_places(db: Session, *which: ColumnElement[bool]) -> int:
    doomed = select(PlaceRow.id).where(*which)
    ids = db.scalars(doomed.order_by(PlaceRow.id).with_for_update()).all()
    for start in range(0, len(ids), 1000):
        forget_elsewhere(places=ids[start : start + 1000])
    remove_pairs(db, touching(doomed))
    db.execute(delete(PlaceRow).where(*which))
    return len(ids)


def remove_place(run: Run) -> dict[str, Any]:
    return {"removed": remove_places(run.db, PlaceRow.id == run.job.options["place"])}


def remove_source(run: Run) -> dict[str, Any]:
    db, source = run.db, run.job.options["source"]
    forget_schedules(db, source)
    drop_unsent(db, UnsentCorrectionRow.user_id.startswith(f"{source}:", autoescape=True))
    forget_elsewhere(source=source)
    removed = remove_places(db, PlaceRow.source == source)
    remove_pairs(db, PairRow.source == source)
    remove_ratings(db, RatingRow.source == source)
    db.execute(delete(SuggestionRow).where(SuggestionRow.source == source))
    # Its users go too, unless they have made something of their own here.
    traces = (
        exists().where(table.user_id == UserRow.id) for table in (RatingRow, PairRow, MarkRow, SuggestionRow)
    )
    nothing_left = ~or_(UserRow.predicted.is_not(None), UserRow.adjusted.is_not(None), *traces)
    db.execute(delete(UserRow).where(UserRow.id.startswith(f"{source}:", autoescape=True), nothing_left))
    return {"removed": removed}


def erase_user(run: Run) -> dict[str, Any]:
    user_id = run.job.options["user"]
    run.db.get(UserRow, user_id, with_for_update=True)
    drop_unsent(run.db, UnsentCorrectionRow.user_id == user_id)
    forget_elsewhere(user=user_id)
    remove_ratings(run.db, RatingRow.user_id == user_id)
    erased = run.db.scalar(delete(UserRow).where(UserRow.id == user_id).returning(UserRow.id))
    run.job.options = {}
    return {"removed": int(erased is not None)}


JOBS = {
    "places.remove_place": remove_place,
    "places.remove_source": remove_source,
    "places.erase_user": erase_user,
}
