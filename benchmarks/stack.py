"""A stack for a benchmark to call."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from roamkin.cli.client import Client, address_file, upload


@dataclass(frozen=True)
class Running(Client):
    """An operator's client, which also knows where the stack lives."""

    home: Path
    launcher: psutil.Process

    def processes(self) -> list[psutil.Process]:
        return [self.launcher, *self.launcher.children(recursive=True)]


@contextmanager
def running(home: Path, **environment: str) -> Iterator[Running]:
    command = [Path(sys.executable).with_name("roamkin"), "up", "--port=0", "--no-starter"]
    environment = {**os.environ, "ROAMKIN_HOME": str(home), **environment}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as launcher:
        try:
            if not launcher.stdout.readline():
                sys.exit("The stack did not start.")
            address = json.loads(address_file(home).read_bytes())
            yield Running(address["url"], address["key"], home, psutil.Process(launcher.pid))
        finally:
            launcher.terminate()


@contextmanager
def temporary_stack(**environment: str) -> Iterator[Running]:
    """An empty one, in a data folder that is removed afterwards."""
    with tempfile.TemporaryDirectory() as home, running(Path(home), **environment) as stack:
        yield stack


def database_url(home: Path) -> str:
    """Of a stack that is running."""
    port = (home / "postgres" / "data" / "postmaster.pid").read_text().splitlines()[3]
    password = json.loads((home / "secrets.json").read_bytes())["postgres"]
    return f"postgresql://roamkin:{password}@127.0.0.1:{port}/postgres"


def load(client: Client, kind: str, path: Path, source: str) -> None:
    job = client.call("POST", f"/imports/{kind}", fields={"file": upload(path), "source": source})
    client.follow(job, f"Importing {path.name}")
