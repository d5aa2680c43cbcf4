"""From a file's bytes to text."""

import re

import chardet

from ..problems import Invalid
from .unpacking import MAX_LINES, check_size

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WESTERN, _TURKISH = "Windows-1252", "Windows-1254"
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1254", "cp1251", "cp1253", "cp1255", "cp1256"),
    *("cp874", "cp932", "cp949", "gb18030", "big5"),
)
_PLAIN_STRETCH = re.compile(rb"([\t-~]{12})[\t-~]+([\t-~]{12})")
_TIED = 0.95
"""The Western code page wins if it scores this share of the best."""
_IN_DOUBT = {"Windows-1250": 0.65, _TURKISH: 0.65}
"""From this share the file is refused. Text in another script leaves the Western page further behind."""
_IN_DOUBT_OTHERWISE = 0.4


def decode(name: str, content: bytes) -> tuple[str, list[str]]:
    """The text and, since a code page can only be guessed, a note that shows what the guess gave."""
    check_size(name, max(content.count(b"\n"), content.count(b"\r")), MAX_LINES, "lines")
    # English prose around a few Polish names would otherwise decide for the Western code page.
    telling = _PLAIN_STRETCH.sub(rb"\1 \2", content)
    ranking = chardet.detect_all(
        telling, ignore_threshold=True, max_bytes=len(telling) + 1, include_encodings=_UNICODE + _CODE_PAGES
    )
    scores = {found["encoding"]: found["confidence"] for found in ranking}
    western = scores.get(_WESTERN, 0) / (ranking[0]["confidence"] or 1)
    # It names none for text with many control characters.
    encoding = _WESTERN if western >= _TIED else ranking[0]["encoding"] or "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise Invalid(f"{name} is not text that Roamkin can read. Save it as CSV UTF-8 or xlsx.") from None
    if encoding.lower() in _UNICODE or not (unsure := re.search(r"[^\x00-\x7f]", text)):
        return text, []
    other, in_doubt = _WESTERN, western >= _IN_DOUBT.get(encoding, _IN_DOUBT_OTHERWISE)
    if encoding == _WESTERN:  # Turkish names pass for Icelandic ones.
        other, in_doubt = _TURKISH, scores.get(_TURKISH, 0) >= _IN_DOUBT[_TURKISH] * scores[_WESTERN]
    if in_doubt and (rival := content.decode(other, "replace")) != text:
        at = next(at for at, (ours, theirs) in enumerate(zip(text, rival, strict=False)) if ours != theirs)
        raise Invalid(
            f'{name} is not in UTF-8, and could be in {encoding}, which gives "{_around(text, at)}", '
            f'or in {other}, which gives "{_around(rival, at)}". Save it as CSV UTF-8 or xlsx.'
        )
    example = _around(text, unsure.start())
    return text, [
        f'{name} is not in UTF-8, so it was read as {encoding}, which gives "{example}". '
        "If those letters are wrong, save it as CSV UTF-8 or xlsx and import it with --replace."
    ]


def _around(text: str, at: int) -> str:
    before, after = re.split(r"[\r\n]", text[max(0, at - 15) : at]), re.split(r"[\r\n]", text[at : at + 30])
    return before[-1] + after[0]
