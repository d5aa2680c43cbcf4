"""`roamkin up`, and the commands that each run one part of what it starts."""

import os
from typing import Annotated, Literal

from typer import Argument, Option

from ..common.settings import settings
lazy from ..common.broker import check_redis
lazy from .launcher import preparation, processes
lazy from .launcher.stack import run_stack

Port = Annotated[int, Option(min=0, max=65535, envvar="ROAMKIN_PORT", help="The port to listen on.")]
Starter = Annotated[
    bool, Option(envvar="ROAMKIN_STARTER", help="Load the starter catalogue into a new system.")
]


def up(port: Port = 8000, starter: Starter = True) -> None:
    """Start everything on 127.0.0.1, and keep it running until Ctrl-C."""
    run_stack(port, starter)


def prepare(
    gateway: Annotated[
        str | None, Option(help="The gateway's address, to leave in the data folder with an operator key.")
    ] = None,
    starter: Starter = True,
) -> None:
    """Before `serve` and `work`: migrate the database, and download the models."""
    processes.tune()
    check_redis(settings().required("redis_url"))
    preparation.migrate_database()
    preparation.download_models("profiler", "nlp")
    preparation.choose_encoder()
    if starter:
        preparation.starter_job()
    if gateway:
        os.umask(0o077)
        settings().home.mkdir(parents=True, exist_ok=True)
        preparation.leave_address(preparation.operator_client(gateway.rstrip("/")))


def serve(
    service: Annotated[Literal["gateway", "profiler", "places", "nlp"], Argument()],
    bind: Annotated[str, Option(help="HOST:PORT to listen on.")] = "127.0.0.1:8000",
) -> None:
    """Run one service's web server."""
    _require_settings()
    processes.tune()
    processes.serve(service, bind)


def work(
    service: Annotated[Literal["profiler", "places", "nlp"], Argument()],
    lane: Annotated[Literal["interactive", "batch", "training"], Argument()],
) -> None:
    """Run one worker. It needs only Postgres, Redis and the services' addresses, so any host will do."""
    _require_settings()
    processes.tune()
    processes.work(service, lane)
    processes.start_afresh()


def _require_settings() -> None:
    """Now, since a process would otherwise miss one only at the first request that needs it."""
    for name in ("database_url", "redis_url", "service_token", "profiler_url", "places_url", "nlp_url"):
        settings().required(name)
