"""Travellers' accounts: a name and a password that lead back to a user."""

import secrets
import unicodedata
from datetime import datetime
from functools import cache
from threading import Semaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Mapped, Session, mapped_column

from ..common.database import Table, reading, transaction
from ..common.ids import sourced_id
from ..common.problems import Invalid, Problem
from .sessions import SessionRow, close_sessions, open_session

WEB_USERS = "_web"
"""The source of the pages' users. No key or import can name it: their sources never start with `_`."""
NAME_LENGTHS = range(3, 81)
PASSWORD_LENGTHS = range(10, 257)
_hasher = PasswordHasher()
_hashing = Semaphore(2)  # Each hash takes 64 MB.


class AccountRow(Table):
    __tablename__ = "accounts"
    __table_args__ = ({"schema": "gateway"},)

    user_id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


def new_user_id() -> str:
    return sourced_id(WEB_USERS, secrets.token_hex(16))


def name_key(name: str) -> str:
    """A name as it is compared."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _composed(password: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFC", password)


def _hashed(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise Invalid(f"Choose a password of {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters.")
    with _hashing:
        return _hasher.hash(_composed(password))


def create_account(user_id: str, name: str, password: str) -> None:
    """The user's sessions as a guest end, so that from now on it takes the password to be them."""
    name = " ".join(name.split())
    if len(name) not in NAME_LENGTHS or not name.isprintable():
        raise Invalid(f"Choose a name of {NAME_LENGTHS[0]} to {NAME_LENGTHS[-1]} characters.")
    row = {"user_id": user_id, "name": name, "name_key": name_key(name), "password_hash": _hashed(password)}
    with transaction() as db:
        if not db.scalar(insert(AccountRow).values(row).on_conflict_do_nothing().returning(AccountRow.name)):
            raise Problem(409, "That name is taken. Choose another, or sign in if it is yours.")
        close_sessions(db, SessionRow.user_id == user_id)


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_hex(16))


def account_named(name: str) -> AccountRow | None:
    if not (key := name_key(name)).isprintable():
        return None
    with reading() as db:
        return db.scalar(select(AccountRow).where(AccountRow.name_key == key))


def check_password(name: str, password: str) -> AccountRow:
    """An unknown name takes as long as a wrong password, and gets the same answer."""
    account = account_named(name)
    try:
        with _hashing:
            _hasher.verify(account.password_hash if account else _decoy(), _composed(password))
    except VerificationError:
        account = None
    if account is None:
        raise Invalid("That name and password do not go together. Check both and try again.")
    return account


def change_password(user_id: str, password: str) -> None:
    """It signs the user out everywhere, and ends any link for a reset."""
    hashed = _hashed(password)
    with transaction() as db:
        db.execute(update(AccountRow).where(AccountRow.user_id == user_id).values(password_hash=hashed))
        close_sessions(db, SessionRow.user_id == user_id)


def begin_reset(account: AccountRow) -> str:
    """The token of a link for a new password, in place of any earlier one. The old password still works."""
    with transaction() as db:
        close_sessions(db, (SessionRow.user_id == account.user_id) & (SessionRow.kind == "reset"))
    return open_session("reset", account.user_id)


def find_account(user_id: str) -> AccountRow | None:
    with reading() as db:
        return db.get(AccountRow, user_id)


def forget_user(db: Session, user_id: str) -> None:
    db.execute(delete(AccountRow).where(AccountRow.user_id == user_id))
    close_sessions(db, SessionRow.user_id == user_id)
