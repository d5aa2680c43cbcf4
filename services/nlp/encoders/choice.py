"""Which encoder serves reviews."""

from pathlib import Path

from sqlalchemy.orm import Session

from ...common.database import transaction
from ...common.problems import Problem, Unavailable
from ...common.settings import settings
from ...common.versions import VersionRow, add_version, hold_slot, serve, serving
from ..models import SENTENCE_ENCODER, TOURBERT
from .files import files_in
from .sources import folder_of, from_hub, hub_details


def review_encoder(db: Session) -> VersionRow:
    if version := serving(db, "encoder"):
        return version
    raise Unavailable("No review encoder has been chosen yet; `roamkin up` does that.")


def title(version: VersionRow) -> str:
    """The `model` of the replies that an encoder makes."""
    details = version.details
    if wanted := details.get("stands_in_for"):
        return f"{details['name']} (standing in for {wanted})"
    return str(details["name"]) if "revision" in details else f"{details['name']} ({version.id})"


def notice(version: VersionRow) -> str | None:
    if not (wanted := version.details.get("stands_in_for")):
        return None
    return (
        f"{wanted} could not be downloaded, so {version.details['name']} reads reviews in its place. "
        f"To switch: roamkin encoder use {wanted}"
    )


def settle_encoder() -> list[str]:
    """At start-up: give a new system its encoder and fetch it. Returns what the operator should know."""
    with transaction() as db:
        hold_slot(db, "encoder")
        if not serving(db, "encoder"):
            serve(db, "encoder", _first_choice(db))
        version = review_encoder(db)
    folder_of(version)
    notices = [notice(version)]
    if (wanted := settings().review_encoder) and Path(wanted).name != Path(version.details["name"]).name:
        notices.append(
            f"ROAMKIN_REVIEW_ENCODER counts only on a first start, and {title(version)} serves. "
            f"To switch: roamkin encoder use {wanted}"
        )
    return list(filter(None, notices))


def _first_choice(db: Session) -> VersionRow:
    if not (wanted := settings().review_encoder):
        try:
            details = hub_details(from_hub(TOURBERT.name))
        except Problem:
            details = hub_details(SENTENCE_ENCODER) | {"stands_in_for": TOURBERT.name}
        return add_version(db, "encoder", details)
    if (folder := Path(wanted).expanduser()).is_dir():
        files = {path.name: path.read_bytes() for path in files_in(folder)}
        return add_version(db, "encoder", {"name": folder.resolve().name}, files)
    return add_version(db, "encoder", hub_details(from_hub(wanted)))
