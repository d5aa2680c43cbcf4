"""How many requests may be under way at once. It knows nothing of HTTP.

A burst, or a client with many threads, may fill the whole room and wait its turn. A request that finds the
room full shows that more is arriving than can be served. From then on the limit follows how long admitted
requests take beside their usual time, so it settles at what the service can do, however many replicas it has.
"""

import math
import threading
from collections.abc import Hashable
from dataclasses import dataclass

CALM_SECONDS = 3
"""After this long with no refusal, the whole room is open again."""
LINGERING_SECONDS = 2
"""An older request, such as a slow upload, takes up room but cannot keep a lowered limit shut."""
TOLERATED_SLOWDOWN = 2.5
MAX_BYTES = 2**30
"""Of the bodies under way together, which the service holds in memory."""


@dataclass(frozen=True, eq=False)
class Ticket:
    entered: float
    size: int


class Gate:
    def __init__(self, room: int) -> None:
        self._room = room
        self._limit = float(room)
        self._lock = threading.Lock()
        self._usual: dict[Hashable, float] = {}
        self._refused_at = -math.inf
        self.inside: set[Ticket] = set()

    def enter(self, size: int, now: float) -> Ticket | None:
        with self._lock:
            if now - self._refused_at > CALM_SECONDS:
                self._limit = self._room
            if len(self.inside) >= self._room:
                self._limit, self._refused_at = 1, now  # The queue must drain before times mean anything.
            elif self._recent(now) >= int(self._limit):
                self._refused_at = now
            elif size + sum(ticket.size for ticket in self.inside) <= MAX_BYTES:
                self.inside.add(ticket := Ticket(now, size))
                return ticket
            return None

    def _recent(self, now: float) -> int:
        return sum(now - ticket.entered < LINGERING_SECONDS for ticket in self.inside)

    def learn(self, ticket: Ticket, route: Hashable, now: float, undisturbed: bool) -> None:
        """From a request that succeeded and has not left yet. `undisturbed` if it found the system idle."""
        seconds = now - ticket.entered
        with self._lock:
            if (usual := self._usual.get(route)) is None and self._recent(now) <= 1:
                usual = self._usual[route] = seconds
            if usual and (undisturbed or seconds < usual):
                self._usual[route] = usual * (seconds / usual) ** 0.1
            if self._limit < self._room:
                quick = usual and seconds < TOLERATED_SLOWDOWN * usual
                self._limit = min(self._limit + 0.05, self._room) if quick else max(self._limit * 0.9, 1)

    def leave(self, ticket: Ticket) -> None:
        with self._lock:
            self.inside.remove(ticket)
