"""Pictures on this machine as archives to upload, since the server reads no folder of the operator's."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from pathlib import Path

lazy from rich.progress import track

from ..common.problems import Invalid, Problem
from ..profiler import bundles
from ..profiler.staging import thumbnail
from .client import upload
from .terminal import messages
lazy from ..common.tables import Columns, read_table

MOST_BYTES = 195 * 2**20
SMALL_ENOUGH = 60_000

Files = dict[str, Path]
"""By their names in the archive."""


def archives(path: Path, columns: Columns) -> Iterator[tuple[str, bytes]]:
    """An archive as it is; else the pictures shrunk and zipped, in several parts if need be."""
    path = path.resolve()
    if path.is_dir():
        files = _in_folder(path, path.name or "pictures")
        beside = path.parent / f"{path.name}.csv"
        if beside.is_file() and not any(map(bundles.is_table, files)):
            files[beside.name] = beside
    elif bundles.is_table(path.name):
        files = {path.name: path} | _named_in(path, columns)
    elif path.stat().st_size > MOST_BYTES:
        raise Invalid(
            f"{path} is too large to upload. Unpack it and give the folder, whose pictures are shrunk."
        )
    else:
        yield upload(path)
        return
    part: dict[str, bytes] = {}
    size = 0
    for folder in _shrunk(files):
        adding = sum(map(len, folder.values()))
        if part and (size + adding > MOST_BYTES or len(part) + len(folder) > bundles.MAX_FILES):
            if any(map(bundles.is_table, files)):
                raise Invalid(f"{path} lists more pictures than one upload can hold. Split the table.")
            yield _zipped(path, part)
            part, size = {}, 0
        part |= folder
        size += adding
    yield _zipped(path, part)


def _in_folder(folder: Path, start: str) -> Files:
    found = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    return {
        bundles.plain_name(f"{start}/{name}"): file
        for name, file in found.items()
        if not bundles.is_junk(name)
    }


def _named_in(table: Path, columns: Columns) -> Files:
    """What the rows name. The server reports those that are missing."""
    files: Files = {}
    for row in read_table(table.name, table.read_bytes(), Columns(columns.headings, required=())).rows:
        if not (name := bundles.path_in(row).replace("\\", "/")):
            continue
        for start in ("", table.stem):
            path, inside = table.parent / start / name, bundles.plain_name(posixpath.join(start, name))
            with suppress(OSError):  # A cell need not be a possible path.
                if path.exists():
                    files |= _in_folder(path, inside) if path.is_dir() else {inside: path}
                    break
    return {name: file for name, file in files.items() if not bundles.is_table(name)}


def _content(name: str, path: Path) -> bytes:
    """What cannot be used goes up too, so that the server names it with the other rejected files."""
    if not bundles.is_picture(name):
        return path.read_bytes() if bundles.is_table(name) else b""
    content = path.read_bytes()
    with suppress(Problem):
        return content if len(content) <= SMALL_ENOUGH else thumbnail(name, content, quality=90)
    return content


def _shrunk(files: Files) -> Iterator[dict[str, bytes]]:
    """Runs of files that must go up together: a folder of pictures, or one file at the top."""
    names = sorted(files, key=bundles.natural_order)
    with ThreadPoolExecutor(4) as pool:
        contents = pool.map(lambda name: (name, _content(name, files[name])), names, buffersize=32)
        shown = track(
            contents,
            "Packing",
            len(names),
            console=messages,
            transient=True,
            disable=not messages.is_terminal,
        )
        for _, run in groupby(shown, lambda file: file[0].split("/")[:2]):
            yield dict(run)


def _zipped(path: Path, files: dict[str, bytes]) -> tuple[str, bytes]:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return bundles.plain_name(path.name), packed.getvalue()
