"""Ids of places and users: their own id behind the name of its source."""

import hashlib
import re
from typing import Annotated

from anyascii import anyascii
from pydantic import AfterValidator

_PATH_SAFE = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.:@~-]{0,199}")
_SOURCE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


def fold(text: str) -> str:
    """Text as it is compared: lower-case ASCII words, with no accents or punctuation."""
    return " ".join(re.findall(r"[a-z0-9]+", anyascii(text).lower().replace("'", "")))


def path_safe(own_id: str) -> str:
    """The id itself where a URL path can hold it, else a readable stand-in that no other id shares."""
    if _PATH_SAFE.fullmatch(own_id):
        return own_id
    stem = fold(own_id).replace(" ", "-")[:60] or "id"
    return f"{stem}~{hashlib.sha256(own_id.encode()).hexdigest()[:12]}"


def sourced_id(source: str, own_id: str) -> str:
    return f"{source}:{path_safe(own_id)}"


def source_name(name: str) -> str:
    if not _SOURCE.fullmatch(name):
        raise ValueError("a source's name is 1 to 64 letters, digits, dots, hyphens or underscores")
    return name


SourceName = Annotated[str, AfterValidator(source_name)]
