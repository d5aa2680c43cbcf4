"""A request's body: its files stay in memory, and its JSON within limits."""

import io
import json
from contextlib import suppress
from typing import IO, Annotated, Any

from flask import Request
from flask_openapi import FileStorage
from pydantic import BeforeValidator
from werkzeug import datastructures
from werkzeug.exceptions import RequestEntityTooLarge

from .problems import Problem

MAX_JSON_DEPTH = 64
MAX_JSON_MEMBERS = 5_000
"""Of one object. Validation would otherwise write out a fault for each unknown one."""
MAX_FORM_PARTS = 1000
MAX_FORM_FIELD = 500_000
_TOO_DEEP = f"The JSON is nested more than {MAX_JSON_DEPTH} deep."


class InMemoryRequest(Request):
    max_form_parts = MAX_FORM_PARTS
    max_form_memory_size = MAX_FORM_FIELD

    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        """Werkzeug would spool an upload over 500 KB to a temporary file."""
        return io.BytesIO()

    def _load_form_data(self) -> None:
        if "form" in self.__dict__:
            return
        if self.mimetype == "application/x-www-form-urlencoded":
            if self.get_data().count(b"&") >= MAX_FORM_PARTS:
                raise RequestEntityTooLarge
            self._refuse_rest()
        super()._load_form_data()
        for _, text in self.form.items(multi=True):
            _check_field(text)

    def get_json(self, *args: Any, **kwargs: Any) -> Any:
        """A JSON object, or None."""
        if not self.is_json:
            return None
        try:
            found = super().get_json(silent=True)
        except RecursionError:
            raise Problem(400, _TOO_DEEP) from None
        self._refuse_rest()
        return _checked(found) if isinstance(found, dict) else None

    def _refuse_rest(self) -> None:
        """Werkzeug cuts a chunked body off at the limit, and objects only when asked for more."""
        if self.content_length is None:
            self.stream.read(1)


def _check_field(text: str) -> None:
    """flask-openapi tries a form's fields as JSON, and expects no failure but bad syntax."""
    try:
        with suppress(json.JSONDecodeError):
            _checked(json.loads(text))
    except RecursionError:
        raise Problem(400, _TOO_DEEP) from None
    except ValueError:
        raise Problem(400, "A number in the form has too many digits.") from None


def _checked(document: Any) -> Any:
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        if not level:
            break
        if any(isinstance(value, dict) and len(value) > MAX_JSON_MEMBERS for value in level):
            raise Problem(400, f"A JSON object may have up to {MAX_JSON_MEMBERS:,} members.")
        inside = (value.values() if isinstance(value, dict) else value for value in level)
        level = [item for items in inside for item in items if isinstance(item, (dict, list))]
    if level:
        raise Problem(400, _TOO_DEEP)
    return document


def _not_text(part: Any) -> Any:
    if isinstance(part, str):
        raise ValueError("must be an uploaded file, as with `curl -F NAME=@FILE`")
    return part


Upload = Annotated[FileStorage, BeforeValidator(_not_text)]
Uploads = Annotated[list[FileStorage], BeforeValidator(_not_text)]


def file_name(file: datastructures.FileStorage) -> str:
    """The name to use in a message."""
    return "".join(filter(str.isprintable, file.filename or ""))[:200]
