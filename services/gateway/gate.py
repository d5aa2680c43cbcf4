"""How many requests may be under way at once. It knows nothing of HTTP.

A burst, or a client with many threads, may fill a gate's whole room and wait its turn. A request that finds
the room full shows that more is arriving than can be served. For as long as that strain lasts, each gate's
limit follows how long its requests take beside their usual time. So it settles at what the service can do,
however many replicas it has. The gates share the strain, since their services share workers and processors.
"""

import math
import threading
from collections.abc import Hashable
from dataclasses import dataclass

STRAINED_SHARE = 0.25
"""A gate that refuses less of its recent requests, as chance alone does, no longer keeps the strain up."""
CALM_SECONDS, CALM_TURNS = 3, 15
"""The strain outlasts that by this long, or by as long as this many requests usually take."""
LINGERING_SECONDS = 2
"""An older request, such as a slow upload, takes up room but cannot keep a lowered limit shut."""
TOLERATED_SLOWDOWN = 2.5
MAX_BYTES = 2**30
"""Of the bodies under way together, which the service holds in memory."""


@dataclass(frozen=True, eq=False)
class Ticket:
    entered: float
    size: int


@dataclass
class Strain:
    until: float = -math.inf


class Gate:
    def __init__(self, room: int, strain: Strain | None = None) -> None:
        self._room, self._strain = room, strain or Strain()
        self._limit, self._refused_share = float(room), 0.0
        self._lock = threading.Lock()
        self._usual: dict[Hashable, float] = {}
        self._pace = 0.0
        """The usual time of the last request that ended."""
        self.inside: set[Ticket] = set()

    def enter(self, size: int, now: float) -> Ticket | None:
        with self._lock:
            if now > self._strain.until:
                self._limit, self._refused_share = self._room, 0
            if full := len(self.inside) >= self._room:
                self._overflow(now)
            refused = full or self._recent(now) >= int(self._limit)
            self._refused_share += 0.02 * (refused - self._refused_share)
            if refused and self._refused_share > STRAINED_SHARE:
                self._keep_strain(now)
            if refused or size + sum(ticket.size for ticket in self.inside) > MAX_BYTES:
                return None
            self.inside.add(ticket := Ticket(now, size))
            return ticket

    def overflow(self, now: float) -> None:
        """The service was full, with other gateways' requests."""
        with self._lock:
            self._overflow(now)

    def _overflow(self, now: float) -> None:
        self._limit, self._refused_share = 1, 1  # The queue must drain before times mean anything.
        self._keep_strain(now)

    def _keep_strain(self, now: float) -> None:
        calm = now + max(CALM_SECONDS, CALM_TURNS * self._pace)
        self._strain.until = max(self._strain.until, calm)

    def _recent(self, now: float) -> int:
        return sum(now - ticket.entered < LINGERING_SECONDS for ticket in self.inside)

    def learn(self, ticket: Ticket, route: Hashable, now: float, undisturbed: bool) -> None:
        """From a request that succeeded and has not left yet. `undisturbed` if it found the system idle."""
        seconds, strained = now - ticket.entered, now <= self._strain.until
        with self._lock:
            if (usual := self._usual.get(route)) is None and (undisturbed or self._recent(now) <= 1):
                usual = self._usual[route] = seconds
            if usual and ((undisturbed and not strained) or seconds < usual):
                self._usual[route] = usual * (seconds / usual) ** 0.1
            self._pace = min(usual or 0, LINGERING_SECONDS)
            if not (strained and usual):
                return
            if seconds < TOLERATED_SLOWDOWN * usual:
                self._limit = min(self._limit + 0.05, self._room)
            elif len(self.inside) > 1 or self._limit < 2:  # Alone, it cannot have waited for this gate's own.
                self._limit = max(min(self._limit, 2 * len(self.inside)) * 0.9, 1)

    def leave(self, ticket: Ticket) -> None:
        with self._lock:
            self.inside.remove(ticket)
