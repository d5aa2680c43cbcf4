"""The places worker."""

from ..common.job_runner import serve_jobs
from ..common.workers import worker_app
from .importing import import_file, import_starter, remove_source

app = worker_app("places")
serve_jobs(
    app,
    "places",
    {
        "places.import": import_file,
        "places.import_starter": import_starter,
        "places.remove_source": remove_source,
    },
)
