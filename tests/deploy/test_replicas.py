"""Calls to a service that has been scaled. Its name resolves to loopback addresses, always in one order."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from roamkin.cli.launcher.ports import free_port
from roamkin.common import peers, replicas
from roamkin.common.callers import SERVICE
from roamkin.common.problems import Unavailable
from roamkin.common.settings import settings


class SaysItsAddress(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        address = self.server.server_address[0]
        self.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(address)}\r\n\r\n{address}".encode())


@contextmanager
def replica(address, port):
    with ThreadingHTTPServer((address, port), SaysItsAddress) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield
        finally:
            server.shutdown()


@pytest.fixture
def port(monkeypatch):
    port, resolve = free_port(), socket.getaddrinfo

    def all_three(host, *arguments, **options):
        hosts = ["127.0.0.1", "127.0.0.2", "127.0.0.3"] if host == "places" else [host]
        return [found for host in hosts for found in resolve(host, *arguments, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", all_three)
    monkeypatch.setenv("ROAMKIN_PLACES_URL", f"http://places:{port}")
    monkeypatch.setenv("ROAMKIN_SERVICE_TOKEN", "token")
    for remembered in (settings, peers._pool):
        remembered.cache_clear()
    yield port
    for remembered in (settings, peers._pool):
        remembered.cache_clear()


def answering():
    return {peers.ask("places", "GET", "/", SERVICE).data.decode() for _ in range(60)}


def test_a_new_replica_gets_its_share_and_a_dead_one_costs_no_request(port, monkeypatch):
    with pytest.raises(Unavailable):
        answering()
    with replica("127.0.0.2", port):
        assert answering() == {"127.0.0.2"}
        with replica("127.0.0.3", port):
            monkeypatch.setattr(replicas, "LIFETIME", 0)
            assert answering() == {"127.0.0.2", "127.0.0.3"}
