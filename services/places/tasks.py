"""The places worker."""

from ..common.job_runner import serve_jobs
from ..common.workers import worker_app
from . import feedback_import, importing, removal
from .crawl import jobs as crawl_jobs
from .crawl.schedules import add_due_crawls
from .evaluation import jobs as evaluation_jobs

app = worker_app("places")
handlers = importing.JOBS | feedback_import.JOBS | removal.JOBS | crawl_jobs.JOBS | evaluation_jobs.JOBS
serve_jobs(app, "places", handlers, add_due_crawls)
