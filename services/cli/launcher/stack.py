"""Brings the system up in order, and keeps it up."""

import logging
import os
import resource
import signal
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import urllib3
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from ...common.broker import WORKERS, check_redis
from ...common.database import engine
from ...common.migrations import migrate
from ...common.problems import Problem, Unavailable, answer
from ...common.settings import settings
from ...gateway.keys import renew_launcher_key
from ...nlp.encoders.choice import settle_encoder
from ...nlp.models import SENTENCE_ENCODER
from ...profiler.heads import Heads
from ...profiler.models import clip_model
from ..client import Client, address_file
from ..terminal import messages
from .home import occupy, secret, write_json
from .ports import address, listen
from .processes import web_server, worker
from .servers import start_postgres, start_redis
from .supervisor import Supervisor

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_stack(port: int, starter: bool) -> None:
    home = settings().home
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold pictures.
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(number, _interrupt)
    with suppress(KeyboardInterrupt), occupy(home), ExitStack() as cleanup:
        supervisor = Supervisor(home)
        supervisor.stop()
        cleanup.callback(supervisor.stop)
        cleanup.callback(address_file(home).unlink, missing_ok=True)
        listeners = {"gateway": listen(port)} | {name: listen() for name in ("profiler", "places", "nlp")}
        messages.print(f"Starting Roamkin in {home}")
        _download_models()
        _start_stores(home, supervisor)
        for notice in settle_encoder():
            messages.print(notice)
        _configure(service_token=settings().service_token or secret(home, "service_token"))
        _configure(**{f"{name}_url": address(listener) for name, listener in listeners.items()})
        for service, lane in WORKERS:
            supervisor.start(worker(service, lane))
        for service, listener in listeners.items():
            supervisor.start(web_server(service, listener))
        client = Client(address(listeners["gateway"]), renew_launcher_key(str(home)))
        with messages.status("Loading the models"):
            supervisor.wait_for(lambda: _check_ready(client.url))
        if starter:
            _load_starter(client, supervisor)
        write_json(address_file(home), {"url": client.url, "key": client.key})
        print(f"Roamkin is ready at {client.url}", flush=True)
        messages.print("Ctrl-C stops it.")
        while True:
            supervisor.tend()
            time.sleep(0.25)


def _interrupt(*_: object) -> None:
    for number in STOP_SIGNALS:  # A second Ctrl-C must not cut the clean-up short.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _configure(**values: str) -> None:
    """Change settings, for this process and for the children that it starts from now on."""
    os.environ.update({f"ROAMKIN_{name.upper()}": value for name, value in values.items()})
    settings.cache_clear()


def _download_models() -> None:
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    clip_model(Heads.load().encoder).download()
    SENTENCE_ENCODER.download()
    if heads := settings().profiler_heads:
        _configure(profiler_heads=str(heads))  # Absolute, as children run in another folder.


def _start_stores(home: Path, supervisor: Supervisor) -> None:
    # Our own servers take a moment to start; the operator's should be there already.
    redis_patience = 0 if settings().redis_url else 60
    postgres_patience = 0 if settings().database_url else 600
    _configure(redis_url=settings().redis_url or start_redis(home, supervisor))
    _configure(database_url=settings().database_url or start_postgres(home, supervisor))
    supervisor.wait_for(lambda: check_redis(settings().required("redis_url")), redis_patience)
    supervisor.wait_for(_migrate, postgres_patience)


def _migrate() -> None:
    try:
        migrate(engine())
    except (ArgumentError, ValueError):
        raise Problem(
            500, "ROAMKIN_DATABASE_URL must look like postgresql://user:password@host/database."
        ) from None
    except DBAPIError as error:
        cause = " ".join(str(error.orig).splitlines()[0].split())
        if isinstance(error, OperationalError):
            raise Unavailable(f"Postgres cannot be reached: {cause}.") from error
        raise Problem(500, f"Postgres refused to set up the database: {cause}.") from error


def _check_ready(url: str) -> None:
    try:
        answer(urllib3.request("GET", f"{url}/readyz", timeout=10, retries=False))
    except urllib3.exceptions.HTTPError as error:
        raise Unavailable("The gateway does not answer; see its log in the data folder.") from error


def _load_starter(client: Client, supervisor: Supervisor) -> None:
    """Only a system that has never done a job gets it, so a starter that was removed stays removed."""
    latest = next((job for job in client.all("/jobs") if job["state"] != "failed"), None)
    job = latest or client.call("POST", "/imports/starter")
    if job["kind"] == "places.import_starter" and job["state"] != "done":
        client.follow(job, "Loading the starter catalogue", meanwhile=supervisor.tend)
