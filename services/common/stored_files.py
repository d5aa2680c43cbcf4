"""Large files in Postgres, so that workers on any host share them and one backup holds them."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sqlalchemy import delete, exists, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Mapped, Session, mapped_column

from .database import Table, transaction
from .settings import settings

PART = 16 * 2**20
_VERSION_ID = re.compile(r"(encoder|sentiment|profiler|paper)-[0-9a-f]{8}")


class FilePartRow(Table):
    __tablename__ = "file_parts"
    __table_args__ = ({"schema": "common"},)

    owner: Mapped[str] = mapped_column(primary_key=True)
    """The id of a model version or a job."""
    name: Mapped[str] = mapped_column(primary_key=True)
    part: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


def put_part(db: Session, owner: str, name: str, part: int, content: bytes) -> None:
    row = insert(FilePartRow).values(owner=owner, name=name, part=part, content=content)
    db.execute(
        row.on_conflict_do_update(
            index_elements=["owner", "name", "part"], set_={"content": row.excluded.content}
        )
    )


def put_file(db: Session, owner: str, name: str, content: bytes) -> None:
    db.execute(delete(FilePartRow).where(FilePartRow.owner == owner, FilePartRow.name == name))
    for part, start in enumerate(range(0, max(len(content), 1), PART)):
        put_part(db, owner, name, part, content[start : start + PART])


def get_part(db: Session, owner: str, name: str, part: int) -> bytes | None:
    which = (FilePartRow.owner == owner, FilePartRow.name == name, FilePartRow.part == part)
    return db.scalar(select(FilePartRow.content).where(*which))


def _parts(db: Session, owner: str, name: str) -> Iterator[bytes]:
    part = 0
    while (content := get_part(db, owner, name, part)) is not None:
        yield content
        part += 1


def get_file(db: Session, owner: str, name: str) -> bytes:
    """Empty if there is none."""
    return b"".join(_parts(db, owner, name))


def file_sizes(db: Session, owner: str) -> dict[str, int]:
    size = func.sum(func.length(FilePartRow.content))
    sizes = select(FilePartRow.name, size).where(FilePartRow.owner == owner).group_by(FilePartRow.name)
    return {name: int(total) for name, total in db.execute(sizes.order_by(FilePartRow.name))}


def drop_files(db: Session, owner: str) -> None:
    db.execute(delete(FilePartRow).where(FilePartRow.owner == owner))


def local_copy(owner: str) -> Path:
    """A folder on this host that holds the files of a model version. They never change, so it is kept."""
    folder = settings().home / "models" / owner
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=folder.parent))
        try:
            with transaction() as db:
                for name in file_sizes(db, owner):
                    with (draft / name).open("wb") as file:
                        file.writelines(_parts(db, owner, name))
            with suppress(OSError):  # Another worker was quicker.
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def drop_local_copies(db: Session) -> None:
    """Those of versions that have been deleted. An operator may keep other folders there."""
    for folder in (settings().home / "models").glob("*"):
        stored = exists().where(FilePartRow.owner == folder.name)
        if _VERSION_ID.fullmatch(folder.name) and not db.scalar(select(stored)):
            shutil.rmtree(folder, ignore_errors=True)
