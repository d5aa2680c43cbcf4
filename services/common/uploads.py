"""Uploaded files, which stay in memory."""

import io
from typing import IO, Annotated, Any

from flask import Request
from flask_openapi import FileStorage
from pydantic import BeforeValidator
from werkzeug import datastructures


class InMemoryRequest(Request):
    """Werkzeug would spool an upload over 500 KB to a temporary file."""

    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        return io.BytesIO()


def _not_text(part: Any) -> Any:
    if isinstance(part, str):
        raise ValueError("must be an uploaded file, as with `curl -F NAME=@FILE`")
    return part


Upload = Annotated[FileStorage, BeforeValidator(_not_text)]
Uploads = Annotated[list[FileStorage], BeforeValidator(_not_text)]


def file_name(file: datastructures.FileStorage) -> str:
    """The name to use in a message."""
    return "".join(filter(str.isprintable, file.filename or ""))[:200]
