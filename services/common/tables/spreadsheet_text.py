"""Text that a spreadsheet must not take for something else."""

import re

# A spreadsheet would run a formula, drop leading zeros, round a long number, or make a date of 3/12.
_NOT_LEFT_ALONE = re.compile(r"'*(?:[-=+@\t\r]|(?:0\d+|\d{12,}|\d+[/-]\d+|\d+[eE]\d+)$)")


def as_spreadsheet_text(text: str) -> str:
    """Text with an apostrophe before it where a spreadsheet needs one."""
    return f"'{text}" if _NOT_LEFT_ALONE.match(text) else text


def from_spreadsheet_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _NOT_LEFT_ALONE.match(text) else text
