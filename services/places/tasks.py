"""The places worker."""

from ..common.job_runner import serve_jobs
from ..common.workers import worker_app
from . import importing, removal

app = worker_app("places")
serve_jobs(app, "places", importing.JOBS | removal.JOBS)
