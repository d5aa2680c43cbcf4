"""Browsers' sessions. The browser holds a random token and the database its hash, so any can be revoked."""

import secrets
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, ForeignKey, Index, delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from ..common.database import Table, reading, transaction
from .keys import secret_hash

Kind = Literal["guest", "member", "operator", "reset"]
"""A `reset` is the link at which a member chooses a new password."""
LIFETIMES: dict[Kind, timedelta] = {
    "guest": timedelta(days=400),  # The longest that browsers keep a cookie: a guest has no other way back.
    "member": timedelta(days=30),
    "operator": timedelta(hours=12),
    "reset": timedelta(days=1),
}


class SessionRow(Table):
    __tablename__ = "sessions"
    __table_args__ = (
        *(Index(f"sessions_by_{column}", column) for column in ("user_id", "expires_at")),
        {"schema": "gateway"},
    )

    hash: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    user_id: Mapped[str | None]
    key_id: Mapped[str | None] = mapped_column(ForeignKey("gateway.keys.id", ondelete="CASCADE"))
    expires_at: Mapped[datetime]


def open_session(kind: Kind, user_id: str | None = None, key_id: str | None = None) -> str:
    token, end = secrets.token_urlsafe(32), func.now() + LIFETIMES[kind]
    with transaction() as db:
        close_sessions(db, SessionRow.expires_at < func.now())
        db.add(SessionRow(hash=secret_hash(token), kind=kind, user_id=user_id, key_id=key_id, expires_at=end))
    return token


def find_session(kind: Kind, token: str) -> SessionRow | None:
    live = select(SessionRow).where(SessionRow.kind == kind, SessionRow.expires_at > func.now())
    with reading() as db:
        return db.scalar(live.where(SessionRow.hash == secret_hash(token)))


def close_sessions(db: Session, which: ColumnElement[bool]) -> None:
    db.execute(delete(SessionRow).where(which))
