"""Stands in for a Docker engine: runs a compose service's own command, environment and health check.

An image is a venv and a volume is a folder. Addresses, ports and paths are replaced, and nothing else.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from roamkin.cli.launcher.servers import as_postgres_user, create_cluster

from ..stack import eventually


@dataclass
class Container:
    service: dict
    folder: Path
    prefix: list
    process: subprocess.Popen | None = None

    def options(self):
        return {"env": self.service["environment"], "cwd": self.folder}

    def run(self, *command, **options):
        return subprocess.run([*self.prefix, *command], capture_output=True, **self.options(), **options)

    def log(self):
        return self.folder.with_suffix(".log")

    def is_healthy(self):
        assert self.process.poll() is None, self.log().read_text()
        form, *check = self.service["healthcheck"]["test"]
        return self.run(*(["sh", "-c"] if form == "CMD-SHELL" else []), *check).returncode == 0

    def has_succeeded(self):
        assert not self.process.poll(), self.log().read_text()
        return self.process.poll() == 0


@dataclass
class Host:
    folder: Path
    services: dict
    images: dict
    """For each target of the Dockerfile, its `bin` folder."""
    programs: Path
    """Postgres and Redis."""
    address: str
    ports: dict
    enter: list | None
    """With this prefix a container gets mounts of its own; None where that cannot be done."""
    hidden: list = field(default_factory=list)
    containers: dict = field(default_factory=dict)

    def seed_cache(self, *models):
        """As for running offline."""
        for model in models:
            model.download()
            for file in map(model.path, model.files):
                copy = self.folder.joinpath("cache/huggingface/hub", *file.parts[-4:])
                copy.parent.mkdir(parents=True, exist_ok=True)
                try:
                    os.link(file.resolve(), copy)
                except OSError:
                    shutil.copy(file, copy)

    def create(self, name, label=None, **environment):
        folder = self.folder / "containers" / (label or name)
        folder.mkdir(parents=True, exist_ok=True)
        service = self.services[name]
        paths = {"/tmp": folder} | {
            volume["target"]: self.folder / volume["source"] for volume in service.get("volumes", [])
        }
        service = self._placed(service, paths)
        image = [self.images[service["build"]["target"]]] if "build" in service else []
        service["environment"] |= {
            "PATH": os.pathsep.join(map(str, [*image, self.programs, os.defpath])),
            "HOME": str(folder),
            "TMPDIR": str(folder),
            "OMP_NUM_THREADS": "1",
            **environment,
        }
        for path in paths.values():
            path.mkdir(exist_ok=True)
        sealed = self.enter is not None and service.get("read_only")
        return Container(service, folder, self._seal(paths.values()) if sealed else [])

    def _placed(self, value, paths):
        if isinstance(value, dict):
            return {key: self._placed(item, paths) for key, item in value.items()}
        if isinstance(value, list):
            return [self._placed(item, paths) for item in value]
        if not isinstance(value, str):
            return value
        names = "|".join(self.services)
        value = re.sub(
            rf"0\.0\.0\.0|127\.0\.0\.1|(?:(?<=@)|(?<=//))({names})(?=:\d{{4}}\b)", self.address, value
        )
        value = re.sub(r"(?<=[:= ])\d{4}\b", lambda port: str(self.ports.get(port[0], port[0])), value)
        return re.sub(r"^/\w+", lambda top: str(paths.get(top[0], top[0])), value)

    def _seal(self, writable):
        """Everything else is read-only, and the other host's folders are not there at all."""
        steps = [["mount", "--bind", path, path] for path in writable]
        steps += [["mount", "-t", "tmpfs", "empty", path] for path in ("/dev/shm", *self.hidden)]
        mounted = {path for path in (*self.folder.parents, Path.home()) if path.is_mount()}
        steps += [["mount", "-o", "remount,bind,ro", path] for path in mounted]
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        return [*self.enter, "unshare", "--mount", "sh", "-c", f'{script} && cd "$HOME" && exec "$@"', "sh"]

    def start(self, name, label=None, **environment):
        container = self.containers[label or name] = self.create(name, label, **environment)
        command = container.service["command"]
        if name == "postgres":  # What its image's entry point does.
            data, password = (
                self.folder / "postgres/data",
                container.service["environment"]["POSTGRES_PASSWORD"],
            )
            create_cluster(self.programs, data, password, container.log())
            with (data / "pg_hba.conf").open("a") as rules:
                rules.write("host all all all scram-sha-256\n")
            command = [*as_postgres_user(), *command, "-D", data, "--unix_socket_directories="]
        with container.log().open("ab") as log:
            container.process = subprocess.Popen(
                [*container.prefix, *command], stdout=log, stderr=log, process_group=0, **container.options()
            )
        return container

    def up(self, *names):
        """Start them, each once what it depends on has met its condition."""
        for name in names:
            if name not in self.containers:
                needs = self.services[name].get("depends_on", {})
                self.up(*needs)
                for other, need in needs.items():
                    healthy = need["condition"] == "service_healthy"
                    waited = self.containers[other]
                    eventually(waited.is_healthy if healthy else waited.has_succeeded)
                self.start(name)

    def down(self):
        for name, container in reversed(self.containers.items()):
            with suppress(ProcessLookupError):
                # SIGQUIT has Postgres end its backends, which are in process groups of their own.
                os.killpg(container.process.pid, signal.SIGQUIT if name == "postgres" else signal.SIGKILL)
            container.process.wait()
