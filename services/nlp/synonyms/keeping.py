"""Each encoder's vocabulary is embedded once, a part at a time, and kept in Postgres.

The first request waits for the commonest words only, and a job does the rest.
"""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from ...common.arrays import Encoded
from ...common.broker import Call
from ...common.database import transaction
from ...common.jobs import ensure_job
from ...common.stored_files import FilePartRow, get_part, put_part
from ...common.versions import VersionRow
from .nearest import Vocabulary

WORDS_A_PART = 400
"""Few enough that other people's requests soon pass between the parts."""
FIRST_PARTS = 10
_OWNER = "vocabulary:"
_FILE = "words"


def vocabulary_of(encoder: str) -> tuple[Vocabulary, bool]:
    """The vocabulary, commonest words first, and whether it is all there."""
    while True:
        with transaction() as db:
            parts, complete = parts_kept(db, encoder)
            if not complete and parts < FIRST_PARTS:
                add_part(db, encoder, parts, lambda *words: Call("nlp.encode_vocabulary", *words).result())
                continue
            if not complete:
                ensure_job(db, "nlp.embed_vocabulary")
        return _loaded(encoder, parts), complete


def parts_kept(db: Session, encoder: str) -> tuple[int, bool]:
    """How many there are, and whether that is all."""
    parts = db.execute(select(func.count()).where(FilePartRow.owner == _OWNER + encoder)).scalar_one()
    return parts, bool(parts and _unpacked(get_part(db, _OWNER + encoder, _FILE, parts - 1))["last"])


def add_part(
    db: Session, encoder: str, number: int, encode: Callable[[str, int, int], dict[str, Any]]
) -> None:
    """Unless someone else has just done so."""
    db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(_OWNER + encoder, 0))))
    if not number:
        known = select(_OWNER + VersionRow.id)
        of_deleted = (FilePartRow.owner.startswith(_OWNER), FilePartRow.owner.not_in(known))
        db.execute(delete(FilePartRow).where(*of_deleted))
    if not get_part(db, _OWNER + encoder, _FILE, number):
        made = encode(encoder, number * WORDS_A_PART, (number + 1) * WORDS_A_PART)
        file, vectors = io.BytesIO(), Encoded.unpack(made).rows.astype(np.float16)
        np.savez(file, words=made["words"], vectors=vectors, last=made["last"])
        put_part(db, _OWNER + encoder, _FILE, number, file.getvalue())


def _unpacked(content: bytes | None) -> Any:
    return np.load(io.BytesIO(content or b""))


@lru_cache(maxsize=1)
def _loaded(encoder: str, count: int) -> Vocabulary:
    with transaction() as db:
        parts = [_unpacked(get_part(db, _OWNER + encoder, _FILE, number)) for number in range(count)]
    words = [*part["words"].tolist() for part in parts]
    return Vocabulary(words, np.concatenate([part["vectors"] for part in parts], dtype=np.float32))
