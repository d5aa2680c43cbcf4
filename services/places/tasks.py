"""The places worker."""

from ..common.job_runner import serve_jobs
from ..common.workers import worker_app
from . import importing, removal
from .crawl import jobs as crawl_jobs
from .crawl.schedules import add_due_crawls

app = worker_app("places")
serve_jobs(app, "places", importing.JOBS | removal.JOBS | crawl_jobs.JOBS, add_due_crawls)
