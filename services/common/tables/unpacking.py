"""From an uploaded file to text, within limits."""

import gzip
import io
import re
import zlib

import chardet

from ..problems import Invalid

MEGABYTE = 2**20
MAX_UNPACKED = 500 * MEGABYTE
MAX_LINES = 5_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 5_000

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# One Windows code page for each script. A few accents cannot tell the Latin ones apart, so with
# more than one of those on offer, short Western files would be misread.
_CODE_PAGES = ("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "gb18030", "big5")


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


def decode(name: str, content: bytes) -> tuple[str, list[str]]:
    """The text and, since a code page can only be guessed, a note that shows what the guess gave."""
    check_size(name, max(content.count(b"\n"), content.count(b"\r")), MAX_LINES, "lines")
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_UNICODE + _CODE_PAGES)
    encoding = found["encoding"] or "utf-8"  # It names none for text with many control characters.
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise Invalid(f"{name} is not text that Roamkin can read. Save it as CSV UTF-8 or xlsx.") from None
    if encoding.lower() in _UNICODE or not (unsure := re.search(r"[^\x00-\x7f].{0,30}", text)):
        return text, []
    example = text[max(0, unsure.start() - 15) : unsure.end()].splitlines()[-1]
    return text, [
        f'{name} is not in UTF-8, so it was read as {encoding}, which gives "{example}". '
        "If those letters are wrong, save it as CSV UTF-8 or xlsx and import it with --replace."
    ]
