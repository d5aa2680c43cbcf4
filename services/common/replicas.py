"""Connections to a service whose name stands for several replicas, which come and go."""

import random
import socket
import time

from urllib3.connection import HTTPConnection
from urllib3.util.connection import create_connection

LIFETIME = 10
"""Seconds for which a connection is used again. A replica that was added gets its share after that."""


class Spreading(HTTPConnection):
    """Looks the name up for each connection, and takes any of its addresses that answers."""

    timeout: float
    _opened = 0.0

    def _new_conn(self) -> socket.socket:
        # The resolver sorts them the same way every time, which would leave all replicas but one idle.
        found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        *others, last = random.sample([str(address[0]) for *_, address in found], len(found))
        self._opened = time.monotonic()
        for host in others:
            try:
                return self._connect_to(host)
            except OSError:
                continue
        return self._connect_to(last)

    def _connect_to(self, host: str) -> socket.socket:
        return create_connection((host, self.port), self.timeout, socket_options=self.socket_options)

    @property
    def is_connected(self) -> bool:
        """The pool asks before it uses a connection again."""
        return super().is_connected and time.monotonic() - self._opened < LIFETIME
