"""The replies to writes that came with an `Idempotency-Key`, kept for their retries."""

from datetime import datetime, timedelta

from sqlalchemy import Index, delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Mapped, Session, mapped_column

from .database import Table

KEPT_FOR = timedelta(hours=24)


class ReplyRow(Table):
    __tablename__ = "kept_replies"
    __table_args__ = (Index("kept_replies_by_user", "user_id"), {"schema": "common"})

    id: Mapped[str] = mapped_column(primary_key=True)
    """A hash of the caller and the key."""
    request: Mapped[str]
    """A hash of the request. It is salted with the key, so nobody can test a guess at the request."""
    user_id: Mapped[str | None]
    status: Mapped[int]
    content_type: Mapped[str | None]
    body: Mapped[bytes | None]
    """Null if it may not be stored."""
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


_EXPIRED = ReplyRow.created_at < func.now() - KEPT_FOR


def find_reply(db: Session, reply_id: str) -> ReplyRow | None:
    return db.scalar(select(ReplyRow).where(ReplyRow.id == reply_id, ~_EXPIRED))


def keep_reply(db: Session, **columns: object) -> None:
    renewed = columns | {"created_at": func.now()}
    db.execute(insert(ReplyRow).values(columns).on_conflict_do_update(index_elements=["id"], set_=renewed))


def forget_replies(db: Session, *, user: str | None = None, source: str | None = None) -> None:
    """Those that concern a user, or any user of a source."""
    if user:
        db.execute(delete(ReplyRow).where(ReplyRow.user_id == user))
    if source:
        db.execute(delete(ReplyRow).where(ReplyRow.user_id.startswith(f"{source}:", autoescape=True)))


def drop_expired_replies(db: Session) -> None:
    db.execute(delete(ReplyRow).where(_EXPIRED))
