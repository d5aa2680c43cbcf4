"""Unpacking an uploaded file, within limits."""

import gzip
import io
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from ..problems import Invalid

MEGABYTE = 2**20
MAX_UNPACKED = 500 * MEGABYTE
MAX_LINES = 5_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 5_000
MAX_ENTRIES = 100_000


def unpacked_limit(packed: bytes) -> int:
    """Real tables shrink ten- or twentyfold, so a small file that swells far beyond that is stopped early."""
    return min(MAX_UNPACKED, max(20 * MEGABYTE, 100 * len(packed)))


def check_size(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise Invalid(f"{name} has more than {limit:,} {unit}. Split it into smaller files.")


def gunzip(name: str, content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    limit = unpacked_limit(content)
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Invalid(f"{name} is a damaged gzip file ({error}).") from None
    check_size(name, len(content), limit, "bytes when unpacked")
    return content


def check_zip(name: str, content: bytes) -> None:
    """Before it is opened, which makes an object of every entry."""
    check_size(name, content.count(b"PK\x01\x02"), MAX_ENTRIES, "files and folders")


def unzip(name: str, archive: ZipFile, entry: ZipInfo) -> bytes:
    # Only these two methods can be stopped at the size that the archive declares.
    if entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Invalid(f"{name} has a password or an unusual compression. Save or zip it plainly.")
    with archive.open(entry) as file:  # An entry that understates its size fails its checksum here.
        return file.read(entry.file_size + 1)
