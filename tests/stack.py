"""A real stack, started with `roamkin up`, and the ways in which tests talk to it."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import urllib3

ROAMKIN = Path(sys.executable).with_name("roamkin")


def eventually(check, patience=90):
    deadline = time.monotonic() + patience
    while not (outcome := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return outcome


def has_torch(pid):
    with suppress(OSError):
        return "libtorch" in Path(f"/proc/{pid}/maps").read_text()


class Api:
    def __init__(self, url, key):
        self.url, self.key = url, key

    def send(self, method, path, headers=None, **request):
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return urllib3.request(
            method, f"{self.url}/api/v1{path}", headers=headers, timeout=120, retries=False, **request
        )

    def call(self, method, path, **request):
        reply = self.send(method, path, **request)
        assert reply.status < 300, reply.data
        return reply.json() if reply.data else None

    def get(self, path, **query):
        pairs = [
            (name, item)
            for name, value in query.items()
            for item in (value if isinstance(value, list) else [value])
        ]
        return self.call("GET", path, fields=pairs)

    def post(self, path, **body):
        return self.call("POST", path, json=body)

    def refusal(self, method, path, **request):
        """The status and detail of a problem document."""
        reply = self.send(method, path, **request)
        assert reply.headers["Content-Type"] == "application/problem+json", reply.data
        assert reply.json()["status"] == reply.status
        return reply.status, reply.json()["detail"]

    def finish(self, job):
        def ended():
            reply = self.send("GET", f"/jobs/{job['id']}")
            return reply.status == 200 and reply.json()["state"] not in ("queued", "running") and reply.json()

        return eventually(ended, 240)

    def start_import(self, kind, source, content, name="file.csv", **form):
        return self.call(
            "POST", f"/imports/{kind}", fields={"file": (name, content), "source": source, **form}
        )

    def load(self, kind, source, content, **form):
        job = self.finish(self.start_import(kind, source, content, **form))
        assert job["state"] == "done", job
        return job["result"]

    def client(self, **key):
        return Api(self.url, self.post("/keys", role="client", **key)["key"])


class Stack:
    def __init__(self, folder, program=ROAMKIN, **environment):
        self.folder, self.program, self.launcher = folder, program, None
        self.home, self.temporary = folder / "home", folder / "temporary"
        self.temporary.mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROAMKIN_")}
        self.environment = {
            **inherited,
            "ROAMKIN_HOME": str(self.home),
            "ROAMKIN_WORKER_IDLE_SECONDS": "3600",  # Loading the models again would only cost time.
            "TMPDIR": str(self.temporary),
            **environment,
        }

    def start(self, *options, **environment):
        with (self.folder / "launcher.log").open("ab") as log:
            self.launcher = subprocess.Popen(
                [self.program, "up", "--port=0", *options],
                env={**self.environment, **environment},
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        with self.launcher.stdout as output:
            line = output.readline().decode()
        assert line.startswith("Roamkin is ready at http://127.0.0.1:"), (
            self.folder / "launcher.log"
        ).read_text()
        self.url = line.split()[-1]
        self.api = Api(self.url, json.loads((self.home / "address.json").read_bytes())["key"])
        return self

    def stop(self):
        if self.launcher:
            self.launcher.send_signal(signal.SIGINT)
            self.launcher.wait(60)

    def run(self, *arguments, **environment):
        command = [self.program, *map(str, arguments)]
        environment = {**self.environment, "COLUMNS": "160", **environment}
        return subprocess.run(
            command, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=1200
        )

    def processes(self):
        return psutil.Process(self.launcher.pid).children(recursive=True)

    def children(self):
        """The process ids of the launcher's children, by names such as `redis`, `nlp` and `nlp-batch`."""
        return {
            entry["name"]: entry["pid"] for entry in json.loads((self.home / "processes.json").read_bytes())
        }

    def child(self, name):
        return psutil.Process(eventually(lambda: self.children().get(name)))

    def setting(self, name):
        return json.loads((self.home / "running.json").read_bytes())[f"ROAMKIN_{name.upper()}"]

    def ready(self):
        return urllib3.request("GET", f"{self.url}/readyz", retries=False, timeout=30).status == 200
