"""Adding photos to a study. The profiler service decodes them, and names what untagged ones show."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ...common.callers import SERVICE
from ...common.peers import post_form
from ...common.problems import Invalid, answer
from ...common.thumbnails import Thumbnail, Thumbnails
from .tables import PhotoRow

MOST_PHOTOS = 20_000


def thumbnails(files: Sequence[tuple[str, bytes]], concepts: bool) -> list[Thumbnail]:
    form = [("concepts", str(concepts)), *(("pictures", file) for file in files)]
    reply = post_form("profiler", "/internal/thumbnails", SERVICE, form)
    return Thumbnails.model_validate(answer(reply)).items


def photo_count(db: Session, study: str) -> int:
    return db.scalar(select(func.count()).where(PhotoRow.study == study)) or 0


def store_photos(db: Session, study: str, shrunk: Sequence[Thumbnail], tags: Sequence[str]) -> None:
    for at, photo in enumerate(shrunk):
        row = insert(PhotoRow).values(
            study=study,
            id=hashlib.sha256(photo.jpeg).hexdigest()[:20],
            tags=tags[at] if tags else ", ".join(photo.concepts),
            thumbnail=photo.jpeg,
        )
        db.execute(
            row.on_conflict_do_update(index_elements=["study", "id"], set_={"tags": row.excluded.tags})
        )
    if photo_count(db, study) > MOST_PHOTOS:
        raise Invalid(f"A study holds at most {MOST_PHOTOS:,} photos.")
