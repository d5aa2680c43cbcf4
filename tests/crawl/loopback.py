"""A local HTTP server that records its requests and can be told to misbehave."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    path: str
    query: dict
    headers: dict


@dataclass
class Reply:
    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


LOST = object()
"""A fault: the server does the work, then hangs up without a reply."""


def too_many(seconds):
    return Reply(429, b"<html><h1>Too many requests</h1></html>", {"Retry-After": str(seconds)})


class Loopback:
    def __init__(self):
        self.reset()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                target = urlsplit(self.path)
                reply = owner.receive(Request(target.path, dict(parse_qsl(target.query)), dict(self.headers)))
                if reply is LOST:
                    return
                raw = isinstance(reply.body, bytes)
                self.send_response(reply.status)
                self.send_header("Content-Type", "text/html" if raw else "application/json")
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body if raw else json.dumps(reply.body).encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def reset(self):
        self.requests = []
        self.fault = lambda request: None

    def fail(self, faults):
        """Answer some requests, numbered from 1, in another way."""
        self.fault = lambda request: faults.get(len(self.requests))

    def receive(self, request):
        self.requests.append(request)
        fault = self.fault(request)
        if fault is LOST:
            self.answer(request)
        return fault or self.answer(request)

    def answer(self, request):
        return Reply(404)
