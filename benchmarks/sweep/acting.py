"""Takes one step, as a user would, and says how long the reply took."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from string import Template
from typing import Any

from urllib3 import BaseHTTPResponse, encode_multipart_formdata

from tests.stack import Api, Stack
from tests.visitor import Visitor

from .stories import Step

_HEADER = re.compile(r"[\w-]+: ")


class Failed(Exception):
    pass


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    outcome = call()
    return time.perf_counter() - began, outcome


@dataclass
class Actors:
    """Files are named from the stack's folder."""

    stack: Stack
    client: Api
    variables: dict[str, Any]
    addresses: count = field(default_factory=count)

    def __post_init__(self) -> None:
        self.browser = Visitor(self.stack.url)

    def take(self, step: Step) -> float:
        words = self.filled(step)
        seconds, text = self._run(words) if step.actor == "roamkin" else self._request(step, *words)
        for capture in step.captures:
            name, how, where = re.split("([=~])", capture, maxsplit=1)
            try:
                self.variables[name] = _part(text, where) if how == "=" else re.findall(where, text)[0]
            except LookupError:
                raise Failed(f"no {capture} in {text[:200]}") from None
        return seconds

    def filled(self, step: Step) -> list[str]:
        return [Template(word).substitute(self.variables) for word in step.words]

    def _files(self, pattern: str) -> list[Any]:
        return sorted(self.stack.folder.glob(pattern))

    def _run(self, words: list[str]) -> tuple[float, str]:
        arguments = [one for word in words for one in (self._files(word) if "*" in word else [word])]
        seconds, done = timed(partial(self.stack.run, *arguments))
        if done.returncode:
            raise Failed(f"exit {done.returncode}: {done.stderr[-300:]}")
        return seconds, done.stdout

    def _request(self, step: Step, method: str, path: str, *words: str) -> tuple[float, str]:
        headers = dict(word.split(": ", 1) for word in words if _HEADER.match(word))
        fields = [one for word in words if not _HEADER.match(word) for one in self._fields(word)]
        sender: Api | Visitor = self.client if step.actor == "client" else self.stack.api
        request = {"json": dict(fields)} if fields else {}
        if step.actor == "page":
            sender, number = self.browser, next(self.addresses)
            sender.headers["X-Forwarded-For"] = f"198.18.{number // 256 % 256}.{number % 256}"
            headers |= sender.credentials() if method == "POST" else {}
        if method == "GET":
            request = {"fields": fields}
        elif step.actor == "page" or any(isinstance(value, tuple) for _, value in fields):
            body, headers["Content-Type"] = encode_multipart_formdata(fields)
            request = {"body": body}
        seconds, reply = timed(partial(sender.send, method, path, headers, **request))
        text = reply.headers.get("Location") or reply.data.decode(errors="replace")
        if not _as_expected(step, method, reply):
            said = re.sub(r"<[^>]*>", " ", text.partition("<main")[2] or text)
            raise Failed(f"{reply.status}: {' '.join(said.split())[:300]}")
        return seconds, text

    def _fields(self, word: str) -> list[tuple[str, Any]]:
        name, how, value = re.split("(:=|=|@)", word, maxsplit=1)
        if how == "@":
            return [(name, (path.name, path.read_bytes())) for path in self._files(value)]
        return [(name, json.loads(value) if how == ":=" else value)]


def _as_expected(step: Step, method: str, reply: BaseHTTPResponse) -> bool:
    """A form may send its visitor on, but not to sign in."""
    if step.status:
        return reply.status == step.status
    sent_on = reply.status == 303 and method == "POST" and "sign-in" not in reply.headers["Location"]
    return reply.status < 300 or sent_on


def _part(text: str, path: str) -> Any:
    value = json.loads(text)
    for key in path.split("."):
        value = value[int(key) if isinstance(value, list) else key]
    return value
