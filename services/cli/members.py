"""`roamkin members`."""

from typing import Annotated

from typer import Argument, Typer

from .client import Client
from .terminal import messages

members = Typer(help="Help travellers who have an account on the pages.", no_args_is_help=True)


@members.command()
def reset(name: Annotated[str, Argument(help="The name that they sign in with.")]) -> None:
    """Print a link at which a member chooses a new password."""
    client = Client.find()
    print(client.url + client.call("POST", "/password-resets", json={"name": name})["path"])
    messages.print("It works once, for a day. If visitors reach the pages at another address, use that.")
