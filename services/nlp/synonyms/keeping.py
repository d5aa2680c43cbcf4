"""Each encoder's vocabulary is embedded once, when it is first asked for, and kept in Postgres.

The worker gets one small part at a time, so other people's requests pass between the parts.
"""

import io
import time
from functools import lru_cache
from typing import Any

import numpy as np
from sqlalchemy import delete, func, select

from ...common.arrays import Encoded
from ...common.broker import Call
from ...common.database import transaction
from ...common.stored_files import FilePartRow, get_part, put_part
from ...common.versions import VersionRow
from .nearest import Vocabulary

WORDS_A_PART = 400
PATIENCE = 45
"""Seconds that a request spends on embedding before it answers from the words that are done."""
_OWNER = "vocabulary:"
_FILE = "words"


def vocabulary_of(encoder: str) -> tuple[Vocabulary, bool]:
    """The vocabulary, commonest words first, and whether it is all there."""
    deadline = time.monotonic() + PATIENCE
    while True:
        with transaction() as db:
            parts = db.execute(select(func.count()).where(FilePartRow.owner == _OWNER + encoder)).scalar_one()
            complete = bool(parts and _unpacked(get_part(db, _OWNER + encoder, _FILE, parts - 1))["last"])
        if complete or (parts and time.monotonic() > deadline) or not _add_part(encoder, parts):
            return _loaded(encoder, parts), complete


def _add_part(encoder: str, number: int) -> bool:
    """False if another request is at it and there are words to answer from meanwhile."""
    with transaction() as db:
        lock = func.hashtextextended(_OWNER + encoder, 0)
        if not number:
            db.execute(select(func.pg_advisory_xact_lock(lock)))
            known = select(_OWNER + VersionRow.id)
            of_deleted = (FilePartRow.owner.startswith(_OWNER), FilePartRow.owner.not_in(known))
            db.execute(delete(FilePartRow).where(*of_deleted))
        elif not db.scalar(select(func.pg_try_advisory_xact_lock(lock))):
            return False
        if not get_part(db, _OWNER + encoder, _FILE, number):
            start = number * WORDS_A_PART
            made = Call("nlp.encode_vocabulary", encoder, start, start + WORDS_A_PART).result()
            file, vectors = io.BytesIO(), Encoded.unpack(made).rows.astype(np.float16)
            np.savez(file, words=made["words"], vectors=vectors, last=made["last"])
            put_part(db, _OWNER + encoder, _FILE, number, file.getvalue())
    return True


def _unpacked(content: bytes | None) -> Any:
    return np.load(io.BytesIO(content or b""))


@lru_cache(maxsize=1)
def _loaded(encoder: str, count: int) -> Vocabulary:
    with transaction() as db:
        parts = [_unpacked(get_part(db, _OWNER + encoder, _FILE, number)) for number in range(count)]
    words = [word for part in parts for word in part["words"].tolist()]
    return Vocabulary(words, np.concatenate([part["vectors"] for part in parts], dtype=np.float32))
