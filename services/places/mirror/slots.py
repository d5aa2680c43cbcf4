"""A table's rows as arrays, with one slot in each array for each row."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...common.arrays import Vector

Slots = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Which = Slots | slice
EVERY = slice(None)
NO_SLOTS: Slots = np.zeros(0, np.intp)
_STRIDE = 61


class Labels:
    """Small numbers that stand for texts. 0 stands for none."""

    def __init__(self) -> None:
        self.texts = [""]
        self._codes: dict[str | None, int] = {None: 0}

    def encode(self, texts: Sequence[str | None]) -> list[int]:
        for text in dict.fromkeys(texts):
            if text is not None and text not in self._codes:
                self._codes[text] = len(self.texts)
                self.texts.append(text)
        return list(map(self._codes.__getitem__, texts))

    def code(self, text: str) -> int:
        return self._codes.get(text, -1)

    def among(self, codes: Slots, texts: Iterable[str]) -> Mask:
        return among(codes, [self.code(text) for text in texts])


def among(codes: Slots, wanted: Sequence[int]) -> Mask:
    if len(wanted) > 30:
        return np.isin(codes, wanted)
    found = np.zeros(len(codes), bool)
    for code in wanted:  # For so few, far quicker than np.isin.
        found |= codes == code
    return found


def pick(rows: NDArray[Any], which: Which) -> NDArray[Any]:
    """`rows[which]`, in the way that is quickest for how the array lies in memory."""
    if isinstance(which, slice):
        return rows[which]
    if rows.flags.c_contiguous:
        return rows.take(which, axis=0)
    return np.array([column.take(which) for column in rows.T]).T


class Columns:
    """Slots differ from process to process, so ties are broken by the rows' serial numbers."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        """By slot. A list that someone keeps stays true for the rows that it held."""
        self.slot_of: dict[str, int] = {}
        self._free: list[int] = []
        self._room: dict[str, NDArray[Any]] = {}
        self._by_column: set[str] = set()
        self.numbers = self._column("numbers", np.int64)
        self.present = self._column("present", bool)

    def _column(self, name: str, dtype: DTypeLike, *width: int, by_column: bool = False) -> NDArray[Any]:
        """Make the array for an attribute, or widen it. `by_column` suits one that is scanned whole."""
        if by_column:
            self._by_column.add(name)
        self._allot(name, (len(self._room.get("numbers", ())), *width), dtype)
        return self._room[name][: len(self.ids)]

    def _allot(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        room = np.zeros(shape, dtype, order="F" if name in self._by_column else "C")
        if name in self._room:
            used = getattr(self, name)
            room[tuple(map(slice, used.shape))] = used
        self._room[name] = room

    def reserve(self, count: int) -> None:
        """Room that is not yet written to takes no memory."""
        if (needed := len(self.ids) + count) > len(self._room["numbers"]):
            for name, room in self._room.items():
                self._allot(name, (2 * needed, *room.shape[1:]), room.dtype)
            self._expose()

    def _expose(self) -> None:
        for name, room in self._room.items():
            setattr(self, name, room[: len(self.ids)])

    def _admit(self, ids: Sequence[str], numbers: Sequence[int]) -> Slots:
        self.reserve(len(ids))
        for row_id in ids:
            if row_id not in self.slot_of:
                if not self._free:
                    self._free.append(len(self.ids))
                    self.ids.append("")
                self.slot_of[row_id] = slot = self._free.pop()
                self.ids[slot] = row_id
        self._expose()
        slots = self.slots(ids)
        self.numbers[slots], self.present[slots] = numbers, True
        return slots

    def release(self, slots: Slots) -> None:
        if len(slots):
            self.ids = list(self.ids)
        for slot in slots.tolist():
            del self.slot_of[self.ids[slot]]
            self.ids[slot] = ""
            self._free.append(slot)
        self.numbers[slots], self.present[slots] = 0, False

    def slots(self, ids: Iterable[str]) -> Slots:
        """Of those that exist."""
        found = np.fromiter(map(self.slot_of.get, ids, repeat(-1)), np.intp)
        return found[found >= 0]

    def numbered(self, numbers: Sequence[int]) -> Slots:
        return np.flatnonzero(among(self.numbers, numbers))

    def in_order(self, slots: Slots) -> Slots:
        """Each once, the oldest first."""
        ordered = slots[np.argsort(self.numbers[slots])]
        return ordered.compress(np.diff(ordered, prepend=-1) != 0)

    def top(self, slots: Slots, scores: Vector | Slots, count: int) -> Slots:
        """The `count` that score best, in no order."""
        if len(slots) <= count:
            return slots
        if not count:
            return NO_SLOTS
        least = np.partition(scores, -count)[-count]
        good = np.flatnonzero(scores >= least)
        if len(good) == count:
            return slots[good]
        above, tied = slots[good[scores[good] > least]], slots[good[scores[good] == least]]
        room = count - len(above)
        return np.concatenate([above, tied[np.argpartition(self.numbers[tied], room - 1)[:room]]])

    def best(self, mask: Mask, score: Callable[[Which], Vector], count: int) -> Slots:
        """`top` of those in the mask, by a score that is computed only if some must go."""
        if (allowed := np.count_nonzero(mask)) <= count:
            return np.flatnonzero(mask)
        flags = mask.tobytes()
        span = slice(flags.find(1), flags.rfind(1) + 1)
        if 2 * allowed < span.stop - span.start:  # Picking out a row costs about as much as scoring it.
            slots = np.flatnonzero(mask)
            return self.top(slots, score(slots), count)
        scores, mask = score(span), mask[span]
        # A sample tells which score about twice as many reach, which spares sorting out the rest.
        sample, rank = scores[::_STRIDE][mask[::_STRIDE]], 2 * count // _STRIDE + 8
        good = mask & (scores >= np.partition(sample, -rank)[-rank]) if len(sample) > rank else mask
        found = np.flatnonzero(good if np.count_nonzero(good) >= count else mask)
        return self.top(found + span.start, scores[found], count)

    def mask(self, slots: Slots) -> Mask:
        mask = np.zeros(len(self.ids), bool)
        mask[slots] = True
        return mask
