"""The places worker."""

from sqlalchemy.orm import Session

from ..common.job_runner import serve_jobs
from ..common.workers import worker_app
from . import corrections, feedback_import, importing, refreshing, removal, review_import
from .crawl import jobs as crawl_jobs
from .crawl.schedules import add_due_crawls
from .evaluation import jobs as evaluation_jobs

_look_for_other_models = refreshing.Lookout()


def _add_due_jobs(db: Session) -> None:
    _look_for_other_models(db)
    add_due_crawls(db)
    corrections.add_due_sending(db)


app = worker_app("places")
handlers = importing.JOBS | feedback_import.JOBS | removal.JOBS | crawl_jobs.JOBS | evaluation_jobs.JOBS
serve_jobs(app, "places", handlers | corrections.JOBS | review_import.JOBS | refreshing.JOBS, _add_due_jobs)
