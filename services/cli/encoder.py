"""`roamkin encoder`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from .client import Client
from .encoder_folders import upload_encoder
from .terminal import AsJson, messages, output, plain, print_json

encoder = Typer(help="The encoder that reads reviews.", no_args_is_help=True)


@encoder.command()
def status(as_json: AsJson = False) -> None:
    """Show which models read reviews, and how far they have got."""
    found = Client.find().call("GET", "/text/status")
    if as_json:
        print_json(found)
        return
    output.print(
        f"Encoder    {plain(found['encoder'])}\nSentiment  {found['sentiment_model']}", soft_wrap=True
    )
    output.print(f"Reviews    {found['reviews']:,}, of which {found['waiting']:,} wait to be analysed")
    if found["notice"]:
        messages.print(found["notice"])


@encoder.command()
def use(name: Annotated[str, Argument(help="A name on the Hugging Face hub, or a folder here.")]) -> None:
    """Switch to another encoder. The old one serves until every review has been embedded again."""
    client = Client.find()
    if (folder := Path(name).expanduser()).is_dir():
        job = client.call("POST", f"/models/{upload_encoder(client, folder)}/serve")["job"]
    else:
        job = client.call("POST", "/text/encoder", json={"name": name})
    result = client.follow(job, "Embedding the reviews again")
    output.print(
        f"{plain(result['name'])} now serves; it embedded {result['embedded']:,} reviews.", soft_wrap=True
    )
