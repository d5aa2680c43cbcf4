"""What the commands print. Results go to standard output, and everything else to standard error."""

import json
import re
from typing import Annotated, Any

from rich.console import Console
from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

# With markup off, brackets and colons in a place's name stay as they are.
output = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def plain(text: object) -> str:
    """Someone else's text, without the control characters that would steer a terminal."""
    return "" if text is None else re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))
