"""A participant is the browser's guest or member: they can come back, and erasing them reaches the study."""

from ..api import path


def participant_path(studies: str, study: str, user: str) -> str:
    return path(studies, study, "participants", user.partition(":")[2])
