"""Sockets on the loopback address."""

import errno
import os
import socket

from ...common.problems import Problem

LOOPBACK = "127.0.0.1"


def listen(port: int = 0) -> socket.socket:
    """The launcher holds each service's socket, so the port stays ours while the service restarts."""
    try:
        listener = socket.create_server((LOOPBACK, port), backlog=1024)
    except OSError as error:
        cause = (
            "is in use"
            if error.errno == errno.EADDRINUSE
            else f"cannot be opened ({os.strerror(error.errno or 0)})"
        )
        raise Problem(409, f"Port {port} {cause}; choose another with --port.") from None
    # Connections inherit this, and those that arrive before gunicorn has set it would lose 40 ms a reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}"


def free_port() -> int:
    with listen() as probe:
        return int(probe.getsockname()[1])
