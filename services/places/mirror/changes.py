"""The log in which triggers note each change, and how far a reader has got through it.

Transactions commit in another order than they start, so a reader keeps Postgres's own account of
which of them it has seen: a snapshot.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import text
from sqlalchemy.orm import Session

Changes = Mapping[str, Collection[int]]
"""By table, the numbers of the places or users whose rows changed."""

# After a restart, a crash (which resets the statistics) or a restore, the log may tell another history.
_ERA = """concat_ws('/', extract(epoch FROM pg_postmaster_start_time()),
    extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()), pg_relation_filenode('places.changes'))"""
_UNSEEN = """FROM places.changes WHERE xid = ANY(CAST(:running AS bigint[]))
    OR xid >= :next AND xid < pg_snapshot_xmax(pg_current_snapshot())::text::bigint"""
_IS_BEHIND = text(f"SELECT count(*) > 0 OR {_ERA} != :era {_UNSEEN}")
_CHANGES = text(f"SELECT kind, numbers {_UNSEEN}")
_NOW = text(f"SELECT {_ERA}, pg_current_snapshot()::text")
_PRUNE = text(
    """WITH gone AS (
        DELETE FROM places.changes WHERE noted_at < now() - interval '1 hour'
        AND xid < pg_snapshot_xmin(pg_current_snapshot())::text::bigint RETURNING xid
    )
    INSERT INTO places.changes (kind, numbers)
    SELECT 'pruned', ARRAY[max(xid)] FROM gone HAVING count(*) > 0"""
)


@dataclass(frozen=True)
class Position:
    """Every transaction before `next` has been seen, but for those that were running."""

    era: str
    next: int
    running: list[int]

    @classmethod
    def now(cls, db: Session) -> Position:
        era, snapshot = db.execute(_NOW).one()
        _, following, running = snapshot.split(":")
        return cls(era, int(following), [int(xid) for xid in running.split(",") if xid])

    def is_behind(self, db: Session) -> bool:
        return bool(db.connection().scalar(_IS_BEHIND, vars(self)))

    def changes_until(self, now: Position, db: Session) -> Changes | None:
        """None if the log cannot tell."""
        changes: dict[str, set[int]] = defaultdict(set)
        for kind, numbers in db.execute(_CHANGES, vars(self)):
            changes[kind].update(numbers)
        missed = max(changes.pop("pruned", [0])) >= min([self.next, *self.running])
        return None if missed or now.era != self.era else changes


def prune(db: Session) -> None:
    """Drop old entries, and note how far that went for any reader who has yet to see them."""
    db.execute(_PRUNE)
