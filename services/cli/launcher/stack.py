"""Brings the system up in order, and keeps it up."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import urllib3

from ...common.broker import WORKERS, check_redis
from ...common.problems import Unavailable, answer
from ...common.settings import settings
from ..client import address_file
from ..terminal import messages
from .home import RUNNING, occupy, secret, write_json
from .ports import address, listen
from .preparation import (
    choose_encoder,
    download_models,
    leave_address,
    migrate_database,
    operator_client,
    starter_job,
)
from .processes import TUNING, forbid_core_dumps
from .servers import start_postgres, start_redis
from .supervisor import Child, Supervisor

ROAMKIN = [sys.executable, str(Path(sys.argv[0]).resolve())]
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_stack(port: int, starter: bool) -> None:
    home = settings().home
    forbid_core_dumps()
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(number, _interrupt)
    with suppress(KeyboardInterrupt), occupy(home), ExitStack() as cleanup:
        supervisor = Supervisor(home)
        supervisor.stop()
        cleanup.callback(supervisor.stop)
        cleanup.callback(address_file(home).unlink, missing_ok=True)
        cleanup.callback((home / RUNNING).unlink, missing_ok=True)
        listeners = {"gateway": listen(port)} | {name: listen() for name in ("profiler", "places", "nlp")}
        messages.print(f"Starting Roamkin in {home}")
        download_models("profiler", "nlp")
        if heads := settings().profiler_heads:
            _configure(profiler_heads=str(heads))  # Absolute, as children run in another folder.
        _start_stores(home, supervisor)
        choose_encoder()
        os.environ.update({**TUNING, **os.environ})
        _configure(service_token=settings().service_token or secret(home, "service_token"))
        _configure(**{f"{name}_url": address(listener) for name, listener in listeners.items()})
        for service, lane in WORKERS:
            supervisor.start(Child(f"{service}-{lane}", [*ROAMKIN, "work", service, lane]))
        for service, listener in listeners.items():
            command = [*ROAMKIN, "serve", service, f"--bind=fd://{listener.fileno()}"]
            supervisor.start(Child(service, command, sockets=[listener.fileno()]))
        client = operator_client(address(listeners["gateway"]))
        with messages.status("Loading the models"):
            supervisor.wait_for(lambda: _check_ready(client.url))
        if starter and (job := starter_job()):
            client.follow(job.model_dump(), "Loading the starter catalogue", meanwhile=supervisor.tend)
        leave_address(client)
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
    ours = {name: value for name, value in os.environ.items() if name.startswith("ROAMKIN_")}
    write_json(settings().home / RUNNING, ours)


def _start_stores(home: Path, supervisor: Supervisor) -> None:
    # Our own servers take a moment to start; the operator's should be there already.
    redis_patience = 0 if settings().redis_url else 60
    postgres_patience = 0 if settings().database_url else 600
    _configure(redis_url=settings().redis_url or start_redis(home, supervisor))
    _configure(database_url=settings().database_url or start_postgres(home, supervisor))
    supervisor.wait_for(lambda: check_redis(settings().required("redis_url")), redis_patience)
    supervisor.wait_for(migrate_database, postgres_patience)


def _check_ready(url: str) -> None:
    try:
        answer(urllib3.request("GET", f"{url}/readyz", timeout=10, retries=False))
    except urllib3.exceptions.HTTPError as error:
        raise Unavailable("The gateway does not answer; see its log in the data folder.") from error
