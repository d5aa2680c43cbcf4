"""Option forms that several commands share."""

from collections.abc import Mapping
from typing import Any

from typer import BadParameter


def assignments(option: str, given: list[str] | None) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    if faulty := [text for text in given or [] if "=" not in text]:
        raise BadParameter(f'write it as NAME=VALUE; "{faulty[0]}" has no "=".', param_hint=option)
    return dict(text.split("=", 1) for text in given or [])


def chosen(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that were left out, for which the server has the defaults."""
    return {name: value for name, value in options.items() if value is not None}


def fields_of(options: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """The chosen options as a form or a query, in which a list repeats its name."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in chosen(options).items()}
    return [(name, str(value)) for name, values in lists.items() for value in values]
