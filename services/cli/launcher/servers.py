"""Postgres and Redis from conda-forge, run in the data folder for this user alone."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from ...common.problems import Problem, Unavailable
from ..terminal import messages
from .home import secret
from .ports import LOOPBACK, free_port
from .supervisor import Child, Supervisor

# A data folder opens only under the Postgres major version that made it.
PACKAGES = ["postgresql 18.*", "pgvector >=0.8", "redis-server >=7"]
NOBODY = 65534


def programs(home: Path) -> Path:
    prefix = home / "programs"
    marker = prefix / "installed"
    wanted = (
        f"{prefix}\n{PACKAGES}"  # Installed programs hold their own path, so a moved folder needs new ones.
    )
    if not marker.exists() or marker.read_text() != wanted:
        shutil.rmtree(prefix, ignore_errors=True)
        log = home / "logs" / "install.log"
        with messages.status("Installing Postgres and Redis from conda-forge"):
            installed = _run([sys.executable, "-m", f"{__package__}.conda", prefix, *PACKAGES], log)
        if not installed:
            raise Unavailable(
                f"Could not install Postgres and Redis from conda-forge (see {log}); "
                "check the network, or set ROAMKIN_DATABASE_URL and ROAMKIN_REDIS_URL."
            )
        marker.write_text(wanted)
    return prefix / "bin"


def _run(command: list[str | Path], log: Path, given: str = "") -> bool:
    with log.open("ab") as output:
        done = subprocess.run(command, input=given.encode(), stdout=output, stderr=output, cwd=log.parent)
    return done.returncode == 0


def as_postgres_user() -> list[str]:
    """Postgres refuses to run as root, and no other user can enter root's folders.

    So it runs as nobody and keeps one of root's powers: passing file permissions. The data folder can
    then lie anywhere and stay closed to everyone else, nobody's other processes included.
    """
    if os.geteuid() != 0:
        return []
    if not shutil.which("setpriv"):
        raise Problem(
            500, "Running as root needs setpriv from util-linux; install it, or run as another user."
        )
    identity = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--securebits=+no_setuid_fixup"]
    return ["setpriv", *identity, "--inh-caps=+dac_override", "--ambient-caps=+dac_override"]


def create_cluster(folder: Path, data: Path, password: str, log: Path) -> None:
    draft = data.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    if os.geteuid() == 0:
        os.chown(draft, NOBODY, NOBODY)
    options = [
        "--username=roamkin",
        "--auth=scram-sha-256",
        "--pwfile=/dev/stdin",
        "--encoding=UTF8",
        "--locale=C",
    ]
    if not _run([*as_postgres_user(), folder / "initdb", *options, "--pgdata", draft], log, password):
        raise Problem(500, f"Postgres could not create its files; the cause is in {log}.")
    draft.rename(data)


def _end_backends(data: Path) -> None:
    """Those of a killed Postgres go on with their queries, and no new one can start while they do."""
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            if process.info["name"] == "postgres" and Path(process.cwd()) == data:
                process.kill()


def start_postgres(home: Path, supervisor: Supervisor) -> str:
    folder, data, password, port = (
        programs(home),
        home / "postgres" / "data",
        secret(home, "postgres"),
        free_port(),
    )
    if not data.exists():
        create_cluster(folder, data, password, supervisor.log("postgres"))
    options = {
        "listen_addresses": LOOPBACK,
        "port": port,
        "unix_socket_directories": "",
        "max_connections": 200,
        "shared_buffers": "512MB",
        "work_mem": "32MB",
        "jit": "off",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    command: list[str | Path] = [*as_postgres_user(), folder / "postgres", "-D", data, *flags]
    supervisor.start(
        Child("postgres", command, partial(_end_backends, data), stop_signal=signal.SIGINT, grace=30)
    )
    return f"postgresql://roamkin:{password}@{LOOPBACK}:{port}/postgres"


def start_redis(home: Path, supervisor: Supervisor) -> str:
    folder, password, port = programs(home), secret(home, "redis"), free_port()
    config = home / "redis.conf"  # On the command line, any user could read the password.
    config.write_text(f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\nappendonly no\n')
    supervisor.start(Child("redis", [folder / "redis-server", config], grace=30))
    return f"redis://:{password}@{LOOPBACK}:{port}/0"
