"""The job that changes the review encoder. The old one serves until every review has a new vector."""

from typing import Any

from sqlalchemy import delete, select

from ...common.backlog import work_off
from ...common.broker import Call
from ...common.job_runner import Paused, Run
from ...common.jobs import UNFINISHED, JobRow, ensure_job
from ...common.reviews import ANALYSIS_JOB
from ...common.versions import VersionRow, add_version, find_version, serve
from ..reviews.vectors import review_vectors
from ..reviews.waiting import lacks_vector
from ..tables import ReviewRow, VectorRow
from .choice import title
from .files import trying_out
from .naming import end_upload, named_encoder
lazy from .loaded import registered_encoder

BATCH = 64


def switch_encoder(run: Run) -> dict[str, Any]:
    db, job = run.db, run.job
    earlier = (JobRow.kind == job.kind, JobRow.state.in_(UNFINISHED), JobRow.number < job.number)
    if db.scalar(select(JobRow.id).where(*earlier).limit(1)):
        raise Paused  # Each clears away all other encoders' vectors, so they go in order.
    version = _prepared(run)
    embedded = work_off(
        run,
        ReviewRow.number,
        lambda: lacks_vector(version.id),
        lambda reviews: review_vectors(db, version.id, reviews),
        BATCH,
    )
    Call("nlp.encode", [""], version.id, patience=600).result()  # So that no request waits for it to load.
    serve(db, "encoder", version, rollback=job.options.get("rollback", False))
    ensure_job(db, ANALYSIS_JOB)  # For reviews that arrive between the last batch and the commit.
    db.execute(delete(VectorRow).where(VectorRow.encoder != version.id))
    return {"model": version.id, "name": title(version), "embedded": embedded}


def _prepared(run: Run) -> VersionRow:
    """The version to switch to, once it is known to work."""
    db, options = run.db, run.job.options
    version = find_version(db, options["model"], "encoder") if "model" in options else _downloaded(run)
    end_upload(db, version)
    run.job.options = options | {"model": version.id}
    db.commit()
    with trying_out(version.details["name"]):
        registered_encoder(version.id).encode(["A quiet room."])
    return version


def _downloaded(run: Run) -> VersionRow:
    details = named_encoder(run.db, run.job.options["hub"]).details
    known = select(VersionRow).where(VersionRow.slot == "encoder", VersionRow.details == details)
    return run.db.scalar(known.limit(1)) or add_version(run.db, "encoder", details)
