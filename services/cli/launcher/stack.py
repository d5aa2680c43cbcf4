"""Brings the system up in order, and keeps it up."""

import os
import signal
import socket
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import urllib3

from ...common.problems import Unavailable, answer
from ...common.settings import settings
from ..client import Client, address_file
from ..terminal import messages
from .forking import start_fork_server, stop_fork_server
from .home import RUNNING, occupy, secret, write_json
from .ports import address, listen
from .processes import forbid_core_dumps, serve, work
from .servers import start_postgres, start_redis
from .supervisor import Child, Supervisor
lazy from ...common.broker import WORKERS, check_redis
lazy from . import preparation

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
        cleanup.callback(stop_fork_server)
        cleanup.callback(supervisor.stop)
        cleanup.callback(address_file(home).unlink, missing_ok=True)
        cleanup.callback((home / RUNNING).unlink, missing_ok=True)
        listeners = {"gateway": listen(port)} | {name: listen() for name in ("profiler", "places", "nlp")}
        messages.print(f"Starting Roamkin in {home}")
        client = _start(home, supervisor, listeners, starter)
        print(f"Roamkin is ready at {client.url}", flush=True)
        messages.print("Ctrl-C stops it.")
        while True:
            supervisor.tend()
            time.sleep(0.25)


def _start(home: Path, supervisor: Supervisor, listeners: dict[str, socket.socket], starter: bool) -> Client:
    given = settings()
    _configure(
        redis_url=given.redis_url or start_redis(home, supervisor),
        database_url=given.database_url or start_postgres(home, supervisor),
        service_token=given.service_token or secret(home, "service_token"),
        home=str(home),  # Paths are made absolute, as children run in another folder.
        profiler_heads=str(given.profiler_heads or ""),
        **{f"{name}_url": address(listener) for name, listener in listeners.items()},
    )
    start_fork_server()
    # The lazy imports load from here on, while the stores and the fork server start.
    preparation.download_models("profiler", "nlp")
    # Our own servers take a moment to start; the operator's should be there already.
    supervisor.wait_for(lambda: check_redis(settings().required("redis_url")), 0 if given.redis_url else 60)
    supervisor.wait_for(preparation.migrate_database, 0 if given.database_url else 600)
    preparation.choose_encoder()
    for service, lane in WORKERS:
        supervisor.start(Child(f"{service}-{lane}", partial(work, service, lane)))
    for service, listener in listeners.items():
        supervisor.start(Child(service, partial(serve, service, listener)))
    client = preparation.operator_client(address(listeners["gateway"]))
    with messages.status("Loading the models"):
        supervisor.wait_for(lambda: _check_ready(client.url))
    if starter and (job := preparation.starter_job()):
        client.follow(job.model_dump(), "Loading the starter catalogue", meanwhile=supervisor.tend)
    preparation.leave_address(client)
    return client


def _interrupt(*_: object) -> None:
    for number in STOP_SIGNALS:  # A second Ctrl-C must not cut the clean-up short.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _configure(**values: str) -> None:
    """Change settings, for this process and for the children that it starts from now on."""
    os.environ.update({f"ROAMKIN_{name.upper()}": value for name, value in values.items()})
    settings.cache_clear()
    ours = {name: value for name, value in os.environ.items() if name.startswith("ROAMKIN_")}
    for key in ("ROAMKIN_API_KEY", "ROAMKIN_TRIPADVISOR_KEY"):
        ours.pop(key, None)
    write_json(settings().home / RUNNING, ours)


def _check_ready(url: str) -> None:
    try:
        answer(urllib3.request("GET", f"{url}/readyz", timeout=10, retries=False))
    except urllib3.exceptions.HTTPError as error:
        raise Unavailable("The gateway does not answer; see its log in the data folder.") from error
