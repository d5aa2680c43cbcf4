"""An encoder as a request names it. That is never a path on the server."""

import re
from typing import Annotated

from pydantic import Field
from sqlalchemy.orm import Session

from ...common.problems import Invalid, Problem
from ...common.stored_files import file_sizes
from ...common.versions import VersionRow, find_version
from .files import encoder_files
from .sources import HUB_NAME, from_hub, hub_details

EncoderName = Annotated[
    str, Field(pattern=HUB_NAME, description="An encoder's id in the register, or a name on the hub")
]


def registered(db: Session, name: str) -> VersionRow | None:
    """None for a name on the hub."""
    if not re.fullmatch(r"encoder-[0-9a-f]+", name):
        return None
    end_upload(db, version := find_version(db, name, "encoder"))
    return version


def end_upload(db: Session, version: VersionRow) -> None:
    """From its first use an uploaded encoder's files cannot change, since workers keep copies."""
    if version.details.get("uploading"):
        encoder_files(version.details["name"], file_sizes(db, version.id).__contains__)
        version.details = {"name": version.details["name"]}


def named_encoder(db: Session, name: str) -> VersionRow:
    """For a job. One from the hub is downloaded and pinned, but not added to the register."""
    try:
        return registered(db, name) or VersionRow(details=hub_details(from_hub(name)))
    except Problem as error:
        if error.status < 500:
            raise
        raise Invalid(error.detail) from error  # More likely a wrong name than a passing fault.
