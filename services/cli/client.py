"""The API, as the commands call it."""

import json
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import urllib3
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ..common.problems import Problem, Unavailable, answer
from ..common.settings import settings
from .terminal import messages

OUTAGE_SECONDS = 60


class _Retry(urllib3.Retry):
    # A 409 names a time only when the first try of the same request is still under way.
    RETRY_AFTER_STATUS_CODES = frozenset({409, 429, 503})

    def sleep(self, response: urllib3.BaseHTTPResponse | None = None) -> None:
        if len(self.history) == 1:
            messages.print("Roamkin is busy or does not answer; trying again.")
        super().sleep(response)


RETRY = _Retry(
    total=8,
    connect=3,
    read=3,
    other=0,
    allowed_methods=None,  # Writes too, as each has an Idempotency-Key.
    status_forcelist=(429, 502, 503, 504),
    raise_on_status=False,
    backoff_factor=0.5,
    backoff_max=10,
    retry_after_max=15,
)


def address_file(home: Path) -> Path:
    """Where a running local stack leaves its address and an operator key."""
    return home / "address.json"


@dataclass(frozen=True)
class Client:
    url: str
    key: str
    retry: urllib3.Retry | bool = field(default=RETRY, kw_only=True)

    @classmethod
    def find(cls) -> Self:
        """The server that the settings name, else the one running from the data folder."""
        given = settings()
        if given.url:
            return cls(given.url.rstrip("/"), given.required("api_key"))
        try:
            local = json.loads(address_file(given.home).read_bytes())
        except FileNotFoundError:
            raise Unavailable(
                f"Roamkin is not running from {given.home}. Start it with `roamkin up`, "
                "or set ROAMKIN_URL and ROAMKIN_API_KEY."
            ) from None
        return cls(local["url"], given.api_key or local["key"])

    def call(self, method: str, path: str, **request: Any) -> Any:
        return answer(self._send(method, path, **request))

    def download(self, path: str, **request: Any) -> bytes:
        reply = self._send("GET", path, **request)
        if reply.status != 200:
            answer(reply)  # Raises the reply's problem.
        return reply.data

    def _send(self, method: str, path: str, **request: Any) -> urllib3.BaseHTTPResponse:
        headers = {"Authorization": f"Bearer {self.key}"}
        if method != "GET":
            headers["Idempotency-Key"] = uuid.uuid4().hex
        try:
            return urllib3.request(
                method,
                f"{self.url}/api/v1{path}",
                headers=headers,
                timeout=urllib3.Timeout(connect=10, read=300),
                retries=self.retry,
                redirect=False,
                **request,
            )
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable(f"Roamkin does not answer at {self.url}. Is it running?") from error

    def all(self, path: str) -> Iterator[dict[str, Any]]:
        """The items of every page of a list."""
        query = {"limit": "200"}
        while True:
            page = self.call("GET", path, fields=query)
            yield from page["items"]
            if not page["next"]:
                return
            query["cursor"] = page["next"]

    def follow(
        self, job: dict[str, Any], label: str, meanwhile: Callable[[], None] = lambda: None
    ) -> dict[str, Any]:
        """Show a job's progress until it ends, and return its result. A short outage is waited out."""
        columns = (TextColumn(label, markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        last_answer, pause, tenths = time.monotonic(), 0.05, 0
        at_once = replace(self, retry=False)  # `meanwhile` may be what ends the outage.
        with Progress(*columns, console=messages, disable=not messages.is_terminal) as progress:
            bar = progress.add_task("", total=1)
            while job["state"] in ("queued", "running"):
                time.sleep(pause := min(pause * 1.3, 1))
                meanwhile()
                try:
                    job, last_answer = at_once.call("GET", f"/jobs/{job['id']}"), time.monotonic()
                except Problem as problem:
                    if (
                        problem.status not in RETRY.status_forcelist
                        or time.monotonic() - last_answer > OUTAGE_SECONDS
                    ):
                        raise
                progress.update(bar, completed=job["progress"])
                if progress.disable and int(job["progress"] * 10) > tenths:
                    tenths = int(job["progress"] * 10)
                    messages.print(f"{label}: {job['progress']:.0%}")
        if job["state"] != "done":
            raise Problem(422, job["error"] or f"The job was {job['state']}.")
        result: dict[str, Any] = job["result"]
        return result


def upload(path: Path) -> tuple[str, bytes]:
    return path.name.encode(errors="replace").decode(), path.read_bytes()


def segment(name: str) -> str:
    """An id as one part of a path."""
    return quote(name, safe="")
