"""Where an encoder's files are: on the hub, in a folder, or in the register."""

import re
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError

from ...common.hub import HubModel
from ...common.problems import Invalid, Problem
from ...common.stored_files import local_copy
from ...common.versions import Version, VersionRow
from ..models import SENTENCE_ENCODER, TOURBERT
from .files import encoder_files, files_in

HUB_NAME = r"^\w[\w.-]{0,95}(/\w[\w.-]{0,95})?$"


def from_hub(name: str) -> HubModel:
    """Download an encoder, and pin it to the commit that was found."""
    if not re.fullmatch(HUB_NAME, name, re.ASCII):
        raise Invalid(f'"{name}" is neither a folder nor a name on the hub, such as {TOURBERT.name}.')
    if known := {model.name: model for model in (TOURBERT, SENTENCE_ENCODER)}.get(name):
        known.download()
        return known
    first = HubModel(name, "main", ("config.json",))
    first.download()
    revision = first.path("config.json").parent.name

    def has(file: str) -> bool:
        try:
            return bool(hf_hub_download(name, file, revision=revision))
        except Exception as error:  # The hub client lets its HTTP library's own errors through.
            # A mirror's 404 lacks the header by which the client tells that a file is absent.
            if any(
                isinstance(one, HfHubHTTPError) and one.response.status_code == 404
                for one in (error, error.__cause__)
            ):
                return False
            raise Problem(502, f"Could not download {file} of {name} ({type(error).__name__}).") from error

    return HubModel(name, revision, tuple(encoder_files(name, has)))


def hub_details(model: HubModel) -> dict[str, Any]:
    return {"name": model.name, "revision": model.revision, "files": list(model.files)}


def folder_named(name: str) -> Path:
    """For a command's argument: a folder on this machine, else a name on the hub."""
    if (folder := Path(name).expanduser()).is_dir():
        return files_in(folder)[0].parent
    return from_hub(name).path("config.json").parent


def folder_of(version: Version | VersionRow) -> Path:
    """The files of an encoder in the register, fetched if this host lacks them."""
    details = version.details
    if "revision" not in details:
        return local_copy(version.id)
    model = HubModel(details["name"], details["revision"], tuple(details["files"]))
    model.download()
    return model.path("config.json").parent
