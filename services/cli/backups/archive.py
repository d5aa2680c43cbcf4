"""A backup's file: a zip archive of a manifest, pg_dump's SQL script, and the heads that a setting names."""

import io
import lzma
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from ...common.migrations import are_known
from ...common.problems import Invalid, Problem
from ...common.settings import settings

FORMAT = 1
STANDARD_STREAM = Path("-")
MANIFEST, SCRIPT, HEADS = "roamkin.json", "database.sql", "heads.npz"
_CHUNK = 2**20
_UNREADABLE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError, RuntimeError, OSError)
"""What zipfile raises depends on which bytes are wrong."""


class Edition(BaseModel):
    """The part of a manifest that every format has."""

    format: int
    release: str


class Manifest(Edition):
    made_at: datetime
    revisions: dict[str, str]
    settings: dict[str, Any]
    """Those that shape results and hold no secret."""


@contextmanager
def whole_file(path: Path, replace: bool) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that gets its name once it is all on the disk."""
    path = path.resolve()
    check_target(path, replace)
    handle, draft = tempfile.mkstemp(prefix=".roamkin-", suffix=".part", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        check_target(path, replace)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def check_target(path: Path, replace: bool) -> None:
    if not path.parent.is_dir():
        raise Invalid(f"There is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise Invalid(f"{path} is not a file. Name one, or - for standard output.")
    if path.exists() and not replace:
        raise Problem(409, f"{path} exists. Choose another name, or pass --replace.")


def write_backup(file: IO[bytes], manifest: Manifest, script: Iterator[bytes], heads: bytes | None) -> None:
    """The manifest comes last, so what a failure leaves in a pipe cannot pass for a backup."""
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(SCRIPT, "w", force_zip64=True) as member:
            for chunk in script:
                member.write(chunk)
        if heads:
            archive.writestr(HEADS, heads)
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))


@dataclass(frozen=True)
class Backup:
    manifest: Manifest
    script: IO[bytes]
    heads: bytes | None


@contextmanager
def read_backup(path: Path) -> Iterator[Backup]:
    """Every byte is checked before any is handed on."""
    with ExitStack() as files:
        file: IO[bytes] = (
            sys.stdin.buffer if path == STANDARD_STREAM else files.enter_context(path.open("rb"))
        )
        if not file.seekable():
            room = settings().home if settings().home.is_dir() else None  # /tmp may be memory.
            pipe, file = file, files.enter_context(tempfile.TemporaryFile(dir=room))
            shutil.copyfileobj(pipe, file)
        yield _checked(file, "The input" if path == STANDARD_STREAM else str(path))


def _checked(file: IO[bytes], name: str) -> Backup:
    file.seek(0)
    if SCRIPT.encode() not in file.read(100) and not _has_manifest(file):
        raise Invalid(f"{name} is not a file from `roamkin backup`. Nothing was changed.")
    try:
        archive = ZipFile(file)
        with archive.open(MANIFEST) as member:
            manifest = _understood(member.read(_CHUNK), name)
        if archive.testzip() or set(archive.namelist()) - {MANIFEST, SCRIPT, HEADS}:
            raise BadZipFile
        heads = archive.read(HEADS) if HEADS in archive.namelist() else None
        return Backup(manifest, io.BufferedReader(archive.open(SCRIPT), _CHUNK), heads)  # type: ignore[type-var]
    except (*_UNREADABLE, ValidationError):
        raise Invalid(
            f"{name} is damaged or cut short. Nothing was changed. Copy it again, or use another backup."
        ) from None


def _has_manifest(file: IO[bytes]) -> bool:
    try:
        return MANIFEST in ZipFile(file).namelist()
    except _UNREADABLE:
        return False


def _understood(content: bytes, name: str) -> Manifest:
    edition = Edition.model_validate_json(content)
    if edition.format == FORMAT and are_known((manifest := Manifest.model_validate_json(content)).revisions):
        return manifest
    raise Invalid(
        f"{name} is from a later release of Roamkin ({edition.release}). Nothing was changed. "
        "Upgrade, then restore it."
    )
