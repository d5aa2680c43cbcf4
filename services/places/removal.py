"""Taking places, sources and users out of every service.

The other services forget first. If one is down the job is tried again, and finds its work still here.
"""

from itertools import batched
from typing import Any
from urllib.parse import quote

from sqlalchemy import ColumnElement, and_, delete, exists, func, or_, select
from sqlalchemy.orm import Session

from ..common.callers import SERVICE
from ..common.job_runner import Paused, Run, is_held
from ..common.jobs import UNFINISHED, JobRow, cancel_jobs
from ..common.kept_replies import forget_replies
from ..common.peers import ask
from ..common.problems import answer
from ..common.reviews import Forgetting
from . import starter
from .cognition.pairs import remove_pairs, touching
from .corrections import drop_unsent
from .crawl.schedules import forget_schedules
from .ratings import remove_ratings
from .tables import MarkRow, PairRow, PlaceRow, RatingRow, SuggestionRow, UnsentCorrectionRow, UserRow

_OTHERS = ("nlp", "profiler")
_IMPORTS_OF_USERS = ("places.import_ratings", "places.import_pairs", "places.import_reviews")


def forget_elsewhere(**what: Any) -> None:
    for service in _OTHERS:
        answer(ask(service, "POST", "/internal/forget", SERVICE, json=Forgetting(**what).model_dump()))


def _imports_into(source: str) -> ColumnElement[bool]:
    into = func.coalesce(JobRow.options["source"].astext, starter.SOURCE)
    return and_(
        JobRow.kind.like("%.import%"), (into == source) | (JobRow.options["place_source"].astext == source)
    )


def holds_source(db: Session, source: str) -> bool:
    """A site may have brought no places, only reviews, or users who corrected a profile or joined a study."""
    here = or_(*(exists().where(table.source == source) for table in (PlaceRow, RatingRow, PairRow)))
    coming = exists().where(JobRow.state.in_(UNFINISHED), _imports_into(source))
    return db.scalar(select(here | coming)) or any(
        answer(ask(service, "GET", f"/internal/sources/{quote(source)}", SERVICE))["held"]
        for service in _OTHERS
    )


def remove_places(db: Session, *which: ColumnElement[bool]) -> int:
    doomed = select(PlaceRow.id).where(*which)
    ids = db.scalars(doomed.order_by(PlaceRow.id).with_for_update()).all()
    for some in batched(ids, 1000):
        forget_elsewhere(places=list(some))
    remove_pairs(db, touching(doomed))
    db.execute(delete(PlaceRow).where(*which))
    return len(ids)


def remove_place(run: Run) -> dict[str, Any]:
    return {"removed": remove_places(run.db, PlaceRow.id == run.job.options["place"])}


def _cancel_earlier_imports(run: Run, source: str) -> None:
    """One that another worker has, or that an outage has set back, would bring the source back."""
    earlier = _imports_into(source), JobRow.number < run.job.number
    if cancel_jobs(run.db, *earlier):
        run.report(0)
    cancelled = run.db.scalars(select(JobRow.id).where(*earlier, JobRow.state == "cancelled")).all()
    if any(is_held(run.db, job_id) for job_id in cancelled):
        raise Paused  # It may yet send a last batch to another service.


def remove_source(run: Run) -> dict[str, Any]:
    db, source = run.db, run.job.options["source"]
    _cancel_earlier_imports(run, source)
    forget_schedules(db, source)
    drop_unsent(db, UnsentCorrectionRow.user_id.startswith(f"{source}:", autoescape=True))
    forget_elsewhere(source=source)
    forget_replies(db, source=source)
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


def _imports_about(user_id: str) -> list[ColumnElement[bool]]:
    """A file can name only the users of its own source."""
    source = user_id.partition(":")[0]
    return [JobRow.kind.in_(_IMPORTS_OF_USERS), JobRow.options["source"].astext == source]


def _await_earlier_imports(run: Run, user_id: str) -> None:
    """One that an outage has set back would bring the user back."""
    earlier = (JobRow.state.in_(UNFINISHED), JobRow.number < run.job.number)
    if run.db.scalar(select(exists().where(*earlier, *_imports_about(user_id)))):
        raise Paused


def _forget_samples(db: Session, user_id: str) -> None:
    """The result of a dry run shows a few of the file's rows."""
    showing = JobRow.result.contains({"sample": [{"user": user_id}]})
    for job in db.scalars(select(JobRow).where(*_imports_about(user_id), showing).with_for_update()):
        result = job.result or {}
        job.result = result | {"sample": [row for row in result["sample"] if row["user"] != user_id]}


def erase_user(run: Run) -> dict[str, Any]:
    user_id = run.job.options["user"]
    _await_earlier_imports(run, user_id)
    run.db.get(UserRow, user_id, with_for_update=True)
    drop_unsent(run.db, UnsentCorrectionRow.user_id == user_id)
    forget_elsewhere(user=user_id)
    remove_ratings(run.db, RatingRow.user_id == user_id)
    erased = run.db.scalar(delete(UserRow).where(UserRow.id == user_id).returning(UserRow.id))
    _forget_samples(run.db, user_id)
    forget_replies(run.db, user=user_id)
    run.job.options = {}
    return {"removed": int(erased is not None)}


JOBS = {
    "places.remove_place": remove_place,
    "places.remove_source": remove_source,
    "places.erase_user": erase_user,
}
