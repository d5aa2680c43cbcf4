"""Starting crawls, now and at intervals, and stopping them."""

import hashlib
import json
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import delete, exists, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Mapped, Session, mapped_column

from ...common.database import Table
from ...common.jobs import UNFINISHED, Job, JobRow, add_job, cancel_jobs
from ...common.paging import Page, Paging
from ...common.problems import Problem
from ...common.schemas import Output, Storable
from .options import CrawlOptions, job_kind

_IS_CRAWL = JobRow.kind.startswith(job_kind(""), autoescape=True)


class ScheduleRow(Table):
    __tablename__ = "crawl_schedules"
    __table_args__ = ({"schema": "places"},)

    id: Mapped[str] = mapped_column(primary_key=True)
    site: Mapped[str]
    options: Mapped[dict[str, Any]]
    every_days: Mapped[int]
    next_at: Mapped[datetime]
    last_job: Mapped[str]


class CrawlSchedule(Output):
    id: str
    site: str
    options: dict[str, Any]
    every_days: int
    next_at: datetime
    last_job: str


class CrawlSchedules(Page[CrawlSchedule]):
    pass


def add_crawl(db: Session, crawl: CrawlOptions) -> Job:
    """Record a crawl, and its schedule if it has one. That replaces any for the same cities and source."""
    options = crawl.model_dump(mode="json", exclude={"every_days"})
    job = _crawl_job(db, job_kind(crawl.site), options)
    if crawl.every_days:
        identity = json.dumps([crawl.site, crawl.source, crawl.country, sorted(map(str.lower, crawl.cities))])
        values = {
            "id": hashlib.sha256(identity.encode()).hexdigest()[:12],
            "site": crawl.site,
            "options": options,
            "every_days": crawl.every_days,
            "next_at": func.now() + timedelta(days=crawl.every_days),
            "last_job": job.id,
        }
        db.execute(
            insert(ScheduleRow).values(values).on_conflict_do_update(index_elements=["id"], set_=values)
        )
    return Job.model_validate(job)


def _crawl_job(db: Session, kind: str, options: dict[str, Any]) -> JobRow:
    """A request that is repeated while its crawl is under way must not spend a second budget."""
    db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(f"starting {kind}", 0))))
    same = select(JobRow).where(JobRow.kind == kind, JobRow.options == options, JobRow.state.in_(UNFINISHED))
    return db.scalar(same.limit(1)) or add_job(db, kind, options)


def add_due_crawls(db: Session) -> None:
    """The row's lock and the one transaction give each due time one job, whichever workers look.

    A schedule waits for its last crawl to end, and times missed meanwhile are not made up.
    """
    busy = exists().where(JobRow.id == ScheduleRow.last_job, JobRow.state.in_(UNFINISHED))
    due = select(ScheduleRow, func.now()).where(ScheduleRow.next_at <= func.now(), ~busy)
    for schedule, now in db.execute(due.with_for_update(skip_locked=True, of=ScheduleRow)).all():
        interval = timedelta(days=schedule.every_days)
        schedule.next_at += ((now - schedule.next_at) // interval + 1) * interval
        schedule.last_job = add_job(db, job_kind(schedule.site), schedule.options).id


def list_schedules(db: Session, paging: Paging) -> CrawlSchedules:
    after = paging.position(TypeAdapter(Storable)) or ""
    query = select(ScheduleRow).where(ScheduleRow.id > after).order_by(ScheduleRow.id).limit(paging.limit + 1)
    rows, cursor = paging.cut(db.scalars(query).all(), lambda row: row.id)
    return CrawlSchedules(items=[CrawlSchedule.model_validate(row) for row in rows], next=cursor)


def remove_schedule(db: Session, schedule_id: str) -> None:
    if not db.scalar(delete(ScheduleRow).where(ScheduleRow.id == schedule_id).returning(ScheduleRow.id)):
        raise Problem(404, f'There is no schedule "{schedule_id}".')


def forget_schedules(db: Session, source: str) -> None:
    """Drop a source's schedules and cancel its crawls, which would otherwise bring it back after a purge."""
    db.execute(delete(ScheduleRow).where(ScheduleRow.options["source"].astext == source))
    cancel_jobs(db, _IS_CRAWL, JobRow.options["source"].astext == source)
