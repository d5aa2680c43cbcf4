"""A stack for a benchmark to call."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from roamkin.cli.client import Client, address_file, upload


@contextmanager
def temporary_stack() -> Iterator[Client]:
    """An empty one, in a data folder that is removed afterwards."""
    command = [Path(sys.executable).with_name("roamkin"), "up", "--port=0", "--no-starter"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            command, env={**os.environ, "ROAMKIN_HOME": home}, stdout=subprocess.PIPE
        ) as launcher,
    ):
        try:
            if not launcher.stdout.readline():
                sys.exit("The stack did not start.")
            yield Client(**json.loads(address_file(Path(home)).read_bytes()))
        finally:
            launcher.terminate()


def load(client: Client, kind: str, path: Path, source: str) -> None:
    job = client.call("POST", f"/imports/{kind}", fields={"file": upload(path), "source": source})
    client.follow(job, f"Importing {path.name}")
