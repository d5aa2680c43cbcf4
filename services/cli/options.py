"""Option forms that several commands share."""

from typer import BadParameter


def assignments(option: str, given: list[str] | None) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    if faulty := [text for text in given or [] if "=" not in text]:
        raise BadParameter(f'write it as NAME=VALUE; "{faulty[0]}" has no "=".', param_hint=option)
    return dict(text.split("=", 1) for text in given or [])
