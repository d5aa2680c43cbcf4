"""API keys. Only a hash of each is stored; a key is too random to need a slow one."""

import hashlib
import secrets
import time
from datetime import datetime
from functools import lru_cache
from typing import Literal, Self

from pydantic import Field, TypeAdapter, model_validator
from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Mapped, mapped_column

from ..common.callers import Caller
from ..common.database import Table, after_commit, reading, transaction
from ..common.ids import SourceName
from ..common.paging import Page, Paging
from ..common.problems import Problem
from ..common.schemas import Input, Name, Output, Storable

LAUNCHER_KEY_NAME = "commands on the server"
TRUSTED_SECONDS = 0.25
"""How long a gateway goes by its last look at a key. Revoking one waits this out."""


class KeyRow(Table):
    __tablename__ = "keys"
    __table_args__ = ({"schema": "gateway"},)

    id: Mapped[str] = mapped_column(primary_key=True)
    hash: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    name: Mapped[str]
    sources: Mapped[list[str] | None]
    user_source: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class KeyRequest(Input):
    role: Literal["operator", "client"]
    name: Name = ""
    sources: list[SourceName] | None = Field(None, min_length=1, max_length=50, description="Default: all")
    user_source: SourceName | None = Field(None, description="Default: a new one that no other key shares")

    @model_validator(mode="after")
    def _operators_see_everything(self) -> Self:
        if self.role == "operator" and (self.sources or self.user_source):
            raise ValueError("an operator key sees everything; only a client key can name sources")
        return self


class Key(Output):
    id: str
    role: str
    name: str
    sources: list[str] | None
    user_source: str | None
    created_at: datetime


class NewKey(Key):
    key: str = Field(description="Shown only this once")


class Keys(Page[Key]):
    pass


def secret_hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def create_key(wanted: KeyRequest) -> NewKey:
    key_id, key = secrets.token_hex(6), f"rk_{secrets.token_urlsafe(32)}"
    row = KeyRow(id=key_id, hash=secret_hash(key), **wanted.model_dump())
    if wanted.role == "client":
        row.user_source = wanted.user_source or f"client-{key_id}"
    with transaction() as db:
        db.add(row)
        db.flush()
        return NewKey(**dict(Key.model_validate(row)), key=key)


def renew_launcher_key(home: str) -> str:
    """An operator key for commands run on this data folder, in place of the last one."""
    name = f"{LAUNCHER_KEY_NAME} ({secret_hash(home)[:8]})"
    with transaction() as db:
        db.execute(delete(KeyRow).where(KeyRow.name == name))
    return create_key(KeyRequest(role="operator", name=name)).key


def list_keys(paging: Paging) -> Keys:
    after = paging.position(TypeAdapter(Storable)) or ""
    with transaction() as db:
        found = db.scalars(
            select(KeyRow).where(KeyRow.id > after).order_by(KeyRow.id).limit(paging.limit + 1)
        )
        rows, cursor = paging.cut(found.all(), lambda row: row.id)
        return Keys(items=[Key.model_validate(row) for row in rows], next=cursor)


def revoke_key(key_id: str) -> None:
    with transaction() as db:
        if not db.scalar(delete(KeyRow).where(KeyRow.id == key_id).returning(KeyRow.id)):
            raise Problem(404, f'There is no key with the id "{key_id}".')
    after_commit(lambda: time.sleep(TRUSTED_SECONDS))


_BY_HASH = select(*KeyRow.__table__.c["id", "role", "sources", "user_source"]).where(
    KeyRow.__table__.c.hash == bindparam("hash")
)


def find_key(key: str) -> tuple[str, Caller] | None:
    """Its id and its holder."""
    return _look_up(secret_hash(key), time.monotonic() // TRUSTED_SECONDS)


@lru_cache(maxsize=1024)
def _look_up(key_hash: str, _moment: float) -> tuple[str, Caller] | None:
    with reading() as db:
        row = db.connection().execute(_BY_HASH, {"hash": key_hash}).first()
    return (row.id, Caller(role=row.role, sources=row.sources, user_source=row.user_source)) if row else None
