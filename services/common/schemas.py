"""Building blocks of requests and replies."""

import re
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Input(BaseModel):
    """A request. An unknown field is refused, since a misspelt filter would otherwise do nothing."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @classmethod
    def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:
        """flask-openapi asks for it with every query and form, and making it takes milliseconds."""
        return super().model_json_schema(*args, **options) if args or options else _plain_schema(cls)


@cache
def _plain_schema(model: type[Input]) -> dict[str, Any]:
    return model.model_json_schema(mode="validation")


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    if _HALF_CHARACTER.search(text):
        raise ValueError("must not hold half of a surrogate pair")
    return text


def whole_characters(text: Any) -> Any:
    """Cutting a string in JavaScript can leave half of an emoji."""
    return _HALF_CHARACTER.sub("", text) if isinstance(text, str) else text


Method = Literal["default", "paper"]
"""`paper` is the method as published; the default is whatever measures best."""
Storable = Annotated[str, AfterValidator(_storable)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300), AfterValidator(_storable)]
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]


def faults(error: ValidationError) -> list[dict[str, Any]]:
    return [
        {"field": ".".join(map(str, fault["loc"])), "message": fault["msg"].removeprefix("Value error, ")}
        for fault in error.errors(include_input=False)[:20]
    ]


class IdPath(Input):
    id: Storable
