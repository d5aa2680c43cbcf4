"""An operator's pictures, uploaded as one archive. It is read in memory, and its names are only labels."""

import io
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from ..common.problems import Invalid
from ..common.schemas import Output
from ..common.tables import Columns, Row, read_table, tidy
from ..common.tables.unpacking import MAX_ENTRIES, check_size, check_zip, gunzip, unpacked_limit, unzip

MAX_FILES = 20_000
PICTURE_ENDINGS = (
    *(".jpg", ".jpeg", ".jfif", ".mpo", ".png", ".webp", ".avif"),
    *(".heic", ".heif", ".gif", ".tif", ".tiff", ".bmp"),
)
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
FILE_HEADINGS = ("picture", "photo", "image", "path", "filename", "image_path", "picture_file")
_PATH_FIELDS = ("file", "id", "place")
_JUNK = re.compile(r"(^|/)(\.(?!\./)|__MACOSX/|@eaDir/|~\$|(eh)?thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


class Rejection(Output):
    file: str
    line: int | None = None
    reason: str

    def __str__(self) -> str:
        return f"{self.file}{f' line {self.line}' if self.line else ''}: {self.reason}"


def plain_name(path: str) -> str:
    """The same for a path as Windows, macOS and a table would write it."""
    return posixpath.normpath("".join(filter(str.isprintable, tidy(path))).replace("\\", "/")).lstrip("/")


def is_junk(name: str) -> bool:
    """Whether it is something that a file manager or an office program leaves behind."""
    return bool(_JUNK.search(name))


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_ENDINGS)


def is_table(name: str) -> bool:
    return name.lower().endswith(TABLE_ENDINGS)


def natural_order(name: str) -> list[str]:
    """A key that puts 2.jpg before 10.jpg."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in name.casefold().split("/")]


@dataclass
class Bundle:
    pictures: dict[str, bytes]
    table: tuple[str, bytes] | None = None
    """It says what the pictures are. Without one, their folders do."""
    rejected: list[Rejection] = field(default_factory=list)
    _folders: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.pictures:
            self._folders.setdefault(posixpath.dirname(name), []).append(name)

    def reject(self, file: str, reason: str, line: int | None = None) -> None:
        self.rejected.append(Rejection(file=file, line=line, reason=reason))

    def listed(self, columns: Columns) -> Iterator[tuple[Row, list[str]]]:
        """The table's rows, each with the picture, or folder of pictures, that it names."""
        table, content = self.table or ("", b"")
        unlisted = dict.fromkeys(self.pictures)
        rows = read_table(table, content, Columns(columns.headings, required=()))
        if not rows.headings.keys() & set(_PATH_FIELDS) or set(columns.required) - rows.headings.keys():
            raise Invalid(
                f"{table} needs a column {' and a column '.join([*columns.required, 'file'])}. "
                "Leave it out if the folders' names say what the pictures are."
            )
        for row in rows.rows:
            path = path_in(row)
            names = self._named(table, path) if path else []
            for name in names:
                unlisted.pop(name, None)
            if row.fault or not names:
                self.reject(table, row.fault or f'there is no picture "{path[:200]}"', row.line)
            else:
                yield row, names
        for name in unlisted:
            self.reject(name, f"no row of {table} names it")

    def _named(self, table: str, path: str) -> list[str]:
        """A path starts from the table's folder, or from the folder that is named like the table."""
        for start in (posixpath.dirname(table), posixpath.splitext(table)[0]):
            name = plain_name(posixpath.join(start, path))
            if found := [name] if name in self.pictures else self._folders.get(name):
                return found
        return []

    def require(self, found: Sequence[object], layout: str) -> None:
        if not found:
            faults = sorted(self.rejected, key=lambda fault: (not fault.line, not is_picture(fault.file)))
            example = "".join(f" ({fault})" for fault in faults[:1])
            raise Invalid(f"There is no picture to use{example}. {layout}")


def path_in(row: Row) -> str:
    """The picture or folder that a row is about."""
    return next((row.fields[name] for name in _PATH_FIELDS if name in row.fields), "")


def unpack(name: str, content: bytes) -> Bundle:
    """Read a zip or a tar, gzipped or not."""
    try:
        read = _from_zip if content.startswith(b"PK") else _from_tar
        files = dict(sorted(read(name, content), key=lambda file: natural_order(file[0])))
    except zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, ValueError, NotImplementedError:
        raise Invalid(f"{name} is not a zip or tar archive, or is damaged.") from None
    tables = list(filter(is_table, files))
    if len(tables) > 1:
        raise Invalid(
            f"{name} holds several tables ({', '.join(tables)[:200]}). Keep only the pictures' own."
        )
    table = (tables[0], files.pop(tables[0])) if tables else None
    bundle = Bundle({path: files[path] for path in filter(is_picture, files)}, table)
    for path in files:
        if not is_picture(path):
            bundle.reject(path, "its name does not end as a picture's does")
    return bundle


def _check(name: str, packed: bytes, sizes: Sequence[int]) -> None:
    check_size(name, len(sizes), MAX_FILES, "files")
    check_size(name, sum(sizes), unpacked_limit(packed), "bytes when unpacked")


def _from_zip(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    check_zip(name, content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = [(_zipped_name(entry), entry) for entry in archive.infolist() if not entry.is_dir()]
        entries = [(path, entry) for path, entry in entries if not is_junk(path)]
        _check(name, content, [entry.file_size for _, entry in entries])
        for path, entry in entries:
            yield path, unzip(name, archive, entry)


def _zipped_name(entry: zipfile.ZipInfo) -> str:
    if not entry.flag_bits & 0x800:  # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            return plain_name(entry.filename.encode("cp437").decode())
    return plain_name(entry.filename)


def _from_tar(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(gunzip(name, content)), mode="r:") as archive:
        listed = list(islice(archive, MAX_ENTRIES + 1))
        check_size(name, len(listed), MAX_ENTRIES, "files and folders")
        entries = [(plain_name(entry.name), entry) for entry in listed if entry.isfile()]
        entries = [(path, entry) for path, entry in entries if not is_junk(path)]
        _check(name, content, [entry.size for _, entry in entries])
        for path, entry in entries:
            if file := archive.extractfile(entry):
                yield path, file.read()
