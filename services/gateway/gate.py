"""How many requests may be under way at once. It knows nothing of HTTP.

A burst, or a client with many threads, may fill the whole room and wait its turn. A request that finds the
room full shows that more is arriving than can be served. From then on the limit follows how long admitted
requests take beside their usual time, so it settles at what the service can do, however many replicas it has.
"""

import math
import threading
from collections.abc import Hashable

CALM_SECONDS = 3
"""After this long with no refusal, the whole room is open again."""
TOLERATED_SLOWDOWN = 2.5
MAX_BYTES = 2**30
"""Of the bodies under way together, which the service holds in memory."""


class Gate:
    def __init__(self, room: int) -> None:
        self._room = room
        self._lock = threading.Lock()
        self._usual: dict[Hashable, float] = {}
        self._refused_at = -math.inf
        self._bytes = 0
        self.limit = float(room)
        self.inside = 0

    def enter(self, size: int, now: float) -> bool:
        with self._lock:
            if now - self._refused_at > CALM_SECONDS:
                self.limit = self._room
            if self.inside >= int(self.limit):
                if self.inside >= self._room:
                    self.limit = 1  # The queue must drain before any time means anything.
                self._refused_at = now
                return False
            if self._bytes + size > MAX_BYTES:
                return False
            self.inside += 1
            self._bytes += size
            return True

    def leave(self, size: int) -> None:
        with self._lock:
            self.inside -= 1
            self._bytes -= size

    def learn(self, route: Hashable, seconds: float, undisturbed: bool) -> None:
        """From a request that succeeded and has not left yet. `undisturbed` if it found the system idle."""
        with self._lock:
            if (usual := self._usual.get(route)) is None and self.inside == 1:
                usual = self._usual[route] = seconds
            if usual is not None and (undisturbed or seconds < usual):
                self._usual[route] = usual * (seconds / usual) ** 0.1
            if self.limit < self._room:
                quick = usual is not None and seconds < TOLERATED_SLOWDOWN * usual
                self.limit = min(self.limit + 0.05, self._room) if quick else max(self.limit * 0.9, 1)
