"""`roamkin keys`."""

from enum import StrEnum
from typing import Annotated

from typer import Option, Typer
lazy from rich.table import Table

from .client import Client, segment
from .terminal import messages, output, plain

keys = Typer(help="Make, list and revoke API keys.", no_args_is_help=True)


class Role(StrEnum):
    operator = "operator"
    client = "client"


@keys.command()
def create(
    role: Annotated[Role, Option(help="An operator may do everything.")] = Role.client,
    name: Annotated[str, Option(help="What the key is for.")] = "",
    source: Annotated[
        list[str] | None, Option(help="A source that a client sees; repeat it. Default: all.")
    ] = None,
    user_source: Annotated[
        str | None, Option(help="The source of a client's users. Default: its own.")
    ] = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    wanted = {"role": role, "name": name, "sources": source or None, "user_source": user_source}
    print(Client.find().call("POST", "/keys", json=wanted)["key"])


@keys.command("list")
def list_keys() -> None:
    """List the keys that work."""
    table = Table("Id", "Role", "Name", "Sees", "Users' source", box=None)
    for key in Client.find().all("/keys"):
        seen = ", ".join(key["sources"] or ["all"])
        table.add_row(*map(plain, (key["id"], key["role"], key["name"], seen, key["user_source"])))
    output.print(table)


@keys.command()
def revoke(key_id: str) -> None:
    """Stop a key from working, at once."""
    Client.find().call("DELETE", f"/keys/{segment(key_id)}")
    messages.print("Revoked.")
