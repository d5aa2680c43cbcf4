"""What a check reports."""

import re
from dataclasses import dataclass
from typing import Literal

Level = Literal["ok", "warning", "fault"]


@dataclass
class Finding:
    level: Level
    subject: str
    detail: str
    advice: str | None = None

    def __post_init__(self) -> None:
        self.detail = re.sub(r"://\S*@", "://", self.detail)  # People paste the output into bug reports.


def ok(subject: str, detail: str) -> Finding:
    return Finding("ok", subject, detail)


def warning(subject: str, detail: str, advice: str) -> Finding:
    return Finding("warning", subject, detail, advice)


def fault(subject: str, detail: str, advice: str) -> Finding:
    return Finding("fault", subject, detail, advice)
