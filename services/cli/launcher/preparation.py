"""What must be in place before a system starts. Every step can be repeated."""

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from ...common.database import engine, transaction
from ...common.jobs import UNFINISHED, Job, JobRow, start_job
from ...common.problems import Problem
from ...common.settings import settings
from ..client import Client, address_file
from ..local_system import cause_of, reach_database
from ..terminal import messages
from .home import write_json
lazy from ...common.migrations import migrate
lazy from ...gateway.keys import renew_launcher_key
lazy from ...nlp.encoders.choice import settle_encoder
lazy from ...nlp.models import SENTENCE_ENCODER
lazy from ...profiler.heads import Heads
lazy from ...profiler.models import clip_model

STARTER_JOB = "places.import_starter"


def download_models(*services: str) -> None:
    """Fill this host's cache with the models that these services' workers always need."""
    if "profiler" in services:
        clip_model(Heads.load().encoder).download()
    if "nlp" in services:
        SENTENCE_ENCODER.download()


def migrate_database() -> None:
    reach_database()
    try:
        migrate(engine())
    except DBAPIError as error:
        raise Problem(500, f"Postgres refused to set up the database: {cause_of(error)}.") from error


def choose_encoder() -> None:
    for notice in settle_encoder():
        messages.print(notice)


def starter_job() -> Job | None:
    """Only a system that has never done a job gets the starter, so one that was removed stays removed."""
    with transaction() as db:
        latest = db.scalar(
            select(JobRow).where(JobRow.state != "failed").order_by(JobRow.number.desc()).limit(1)
        )
    if not latest:
        return start_job(STARTER_JOB, {})
    return Job.model_validate(latest) if latest.kind == STARTER_JOB and latest.state in UNFINISHED else None


def operator_client(url: str) -> Client:
    return Client(url, renew_launcher_key(str(settings().home)))


def leave_address(client: Client) -> None:
    """Commands that share the data folder find the system through this file."""
    write_json(address_file(settings().home), {"url": client.url, "key": client.key})
