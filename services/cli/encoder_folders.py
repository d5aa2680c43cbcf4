"""Sending an encoder's folder to the register. Workers may be on other hosts, so it goes through the API."""

from functools import partial
from pathlib import Path

from .client import Client
from .terminal import messages
lazy from ..common.stored_files import PART
lazy from ..nlp.encoders.files import files_in


def upload_encoder(client: Client, folder: Path) -> str:
    """Returns its id."""
    files = files_in(folder)
    version: str = client.call("POST", "/text/encoder/uploads", json={"name": folder.resolve().name})["id"]
    for path in files:
        with path.open("rb") as file, messages.status(f"Sending {path.name}"):
            for part, content in enumerate(iter(partial(file.read, PART), b"")):
                fields = {"name": path.name, "part": str(part), "file": (path.name, content)}
                client.call("PUT", f"/text/encoder/uploads/{version}", fields=fields)
    return version


def name_for_server(client: Client, name: str) -> str:
    """A command's argument as a request can name it."""
    return upload_encoder(client, folder) if (folder := Path(name).expanduser()).is_dir() else name
