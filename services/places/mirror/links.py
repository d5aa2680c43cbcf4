"""Ratings, pairs and marks: records that link a user to a place, and can be looked up by either."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .slots import Slots

Records = NDArray[np.void]
Side = Literal["user", "place"]


class Links:
    """Each user's and each place's records lie in one string of bytes, the oldest first."""

    def __init__(self, *fields: tuple[str, str]) -> None:
        self.dtype = np.dtype([("number", "i8"), ("user", "i4"), ("place", "i4"), ("origin", "i4"), *fields])
        self._held: dict[Side, dict[int, bytes]] = {"user": {}, "place": {}}

    def records(self, **columns: Any) -> Records:
        made = np.zeros(len(columns["number"]), self.dtype)
        for name, values in columns.items():
            made[name] = values
        return made

    def joined(self, parts: Iterable[Any]) -> Records:
        return np.frombuffer(b"".join(parts), self.dtype)

    def _parts(self, side: Side, slots: Slots | Sequence[int], latest: int) -> list[bytes]:
        held, start = self._held[side], -latest * self.dtype.itemsize
        return [held.get(slot, b"")[start:] for slot in np.asarray(slots).tolist()]

    def of(self, side: Side, slots: Slots | Sequence[int], latest: int = 0) -> Records:
        """The records of these users or places in turn: all of each one's, or only the latest."""
        return self.joined(self._parts(side, slots, latest))

    def grouped(self, side: Side, slots: Slots, latest: int = 0) -> tuple[Records, Slots]:
        """`of`, and how many of the records each one has."""
        parts = self._parts(side, slots, latest)
        return self.joined(parts), np.fromiter(map(len, parts), np.intp, len(parts)) // self.dtype.itemsize

    def replace(self, users: Slots, records: Records) -> tuple[Records, Records]:
        """Make these all the records of these users. Returns those that went, and those that came."""
        before = self.of("user", users)
        old, now = (part.view(f"V{self.dtype.itemsize}") for part in (before, records))
        gone, new = (
            (before[~np.isin(old, now)], records[~np.isin(now, old)]) if len(old) else (before, records)
        )
        places = np.union1d(gone["place"], new["place"])
        kept = self.of("place", places)
        kept = kept[~np.isin(kept["number"], gone["number"])]
        self._file("user", users, records)
        self._file("place", places, self.joined([kept, new]) if len(kept) else new)
        return gone, new

    def _file(self, side: Side, slots: Slots, records: Records) -> None:
        held = self._held[side]
        for slot in slots.tolist():
            held.pop(slot, None)
        ordered = records.take(np.argsort(records[side].astype(np.int64) << 40 | records["number"]))
        starts = np.flatnonzero(np.diff(ordered[side], prepend=-1))
        edges, content = (np.r_[starts, len(ordered)] * self.dtype.itemsize).tolist(), ordered.view("u1").data
        for slot, start, end in zip(ordered[side][starts].tolist(), edges, edges[1:], strict=False):
            held[slot] = bytes(content[start:end])
