"""What is learnt of each user, as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Text, cast, func, select

from ...common.arrays import unit
from ...common.callers import Caller
from ..cognition.similarity import FEATURES, PAPER_FEATURES
from ..tables import UserRow
from .places import parsed, unpacked
from .slots import NO_SLOTS, Columns, Labels, Mask, Slots, Which

USER_COLUMNS = select(
    UserRow.id,
    UserRow.number,
    cast(UserRow.alpha, Text),
    func.coalesce(func.vector_send(UserRow.leaning), b"").label("leaning"),
    func.coalesce(func.vector_send(UserRow.paper_pattern), b"").label("paper_pattern"),
    func.coalesce(UserRow.adjusted, UserRow.predicted).is_not(None),
)


class UserColumns(Columns):
    def __init__(self) -> None:
        super().__init__()
        self._sites = Labels()
        self._site = self._column("_site", np.int32)
        self._profiled = self._column("_profiled", bool)
        self.alpha = self._column("alpha", np.float64, len(FEATURES))
        """Zeros until they have paired places; so are the two below."""
        self.leaning = self._column("leaning", np.float64, len(FEATURES), by_column=True)
        self.paper_pattern = self._column("paper_pattern", np.float64, len(PAPER_FEATURES), by_column=True)
        """Both scaled to length one."""
        self.has_leaning = self._column("has_leaning", bool)
        self.has_paper_pattern = self._column("has_paper_pattern", bool)
        self.rated = self._column("rated", np.int32)

    def store(self, rows: Sequence[Any]) -> Slots:
        """Rows of USER_COLUMNS, new or changed."""
        if not rows:
            return NO_SLOTS
        ids, numbers, alphas, leanings, patterns, profiled = zip(*rows, strict=True)
        slots = self._admit(ids, numbers)
        self._site[slots] = self._sites.encode([one.partition(":")[0] if ":" in one else None for one in ids])
        self._profiled[slots] = profiled
        self.alpha[slots] = [[alpha[name] if alpha else 0 for name in FEATURES] for alpha in parsed(alphas)]
        for vectors, known, sent in (
            (self.leaning, self.has_leaning, leanings),
            (self.paper_pattern, self.has_paper_pattern, patterns),
        ):
            read = unpacked([bytes(4 + 4 * vectors.shape[1]), *sent], ">f4")[1:]
            vectors[slots], known[slots] = unit(read.astype(float)), read.any(axis=1)
        return slots

    def release(self, slots: Slots) -> None:
        super().release(slots)
        for column in (
            self.alpha,
            self.leaning,
            self.paper_pattern,
            self.has_leaning,
            self.has_paper_pattern,
        ):
            column[slots] = 0

    def is_profiled(self, user_id: str) -> bool:
        return bool(self._profiled[self.slots([user_id])].any())

    def of_site(self, caller: Caller, which: Which) -> Mask:
        """A client meets only its own people."""
        if not caller.user_source:
            return np.asarray(self.present[which])
        return self._sites.among(self._site[which], [caller.user_source])
