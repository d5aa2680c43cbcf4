"""Where an encoder's files are: on the hub, in a folder, or in the register."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import RemoteEntryNotFoundError

from ...common.hub import HubModel
from ...common.problems import Invalid, Unavailable
from ...common.stored_files import local_copy
from ...common.versions import Version, VersionRow
from ..models import SENTENCE_ENCODER, TOURBERT

HUB_NAME = r"^\w[\w.-]{0,95}(/\w[\w.-]{0,95})?$"
_NEEDED: dict[str, list[tuple[str, ...]]] = {
    "its configuration": [("config.json",)],
    "a vocabulary": [("tokenizer.json",), ("vocab.txt",), ("vocab.json", "merges.txt")],
    "weights": [("model.safetensors",), ("pytorch_model.bin",)],
}
"""Each part of an encoder, with the sets of files that can supply it, best first."""
_OPTIONAL = ("tokenizer_config.json", "sentence_bert_config.json")
FILES = (*(file for forms in _NEEDED.values() for form in forms for file in form), *_OPTIONAL)


def encoder_files(name: str, has: Callable[[str], bool]) -> list[str]:
    """The files to load, of all that a model offers."""
    files: list[str] = []
    for part, forms in _NEEDED.items():
        if not (found := next((form for form in forms if all(map(has, form))), None)):
            raise Invalid(
                f"{name} is not an encoder: it lacks {part} ({' or '.join(form[0] for form in forms)})."
            )
        files += found
    return files + list(filter(has, _OPTIONAL))


def files_in(folder: Path) -> list[Path]:
    return [folder / file for file in encoder_files(str(folder), lambda file: (folder / file).is_file())]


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
        except RemoteEntryNotFoundError:
            return False
        except Exception as error:  # The hub client lets its HTTP library's own errors through.
            raise Unavailable(f"Could not download {file} of {name} ({type(error).__name__}).") from error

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
