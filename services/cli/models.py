"""`roamkin models`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Typer
lazy from rich.table import Table

from .client import Client, segment
from .terminal import AsJson, messages, output, plain, print_json

models = Typer(help="The models trained here: list, serve, roll back, export.", no_args_is_help=True)

ModelId = Annotated[str, Argument(help="An id from `roamkin models list`.")]


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List them, newest first. Where none serves in a slot, the shipped model does."""
    versions = list(Client.find().all("/models"))
    if as_json:
        print_json(versions)
        return
    table = Table("Id", "Serving", "Made", "What", "Held-out score", box=None)
    for version in versions:
        what = version["details"].get("name") or version["details"].get("method")
        score = _scores(version["contest"]) if version["contest"] else ""
        table.add_row(
            version["id"], "yes" * version["serving"], version["created_at"][:10], plain(what), score
        )
    output.print(table)


@models.command()
def serve(model: ModelId) -> None:
    """Serve a model, whatever its score."""
    _change(f"/models/{segment(model)}/serve")


@models.command()
def rollback(slot: Annotated[str, Argument(help="Such as sentiment; an id starts with its slot.")]) -> None:
    """Go back to the model that served before."""
    _change("/models/rollback", json={"slot": slot})


@models.command()
def delete(model: ModelId) -> None:
    """Delete a model that is not serving."""
    Client.find().call("DELETE", f"/models/{segment(model)}")


@models.command()
def export(model: ModelId, folder: Annotated[Path, Argument(file_okay=False)]) -> None:
    """Write a model's files to a folder."""
    export_model(Client.find(), model, folder)


def export_model(client: Client, model: str, folder: Path) -> None:
    files = client.call("GET", f"/models/{segment(model)}")["files"]
    folder.mkdir(parents=True, exist_ok=True)
    for name, size in files.items():
        with (folder / Path(name).name).open("wb") as file:
            part = 0
            while file.tell() < size:
                file.write(client.download(f"/models/{segment(model)}/files/{name}", fields={"part": part}))
                part += 1
    messages.print(f"Wrote {len(files)} files to {folder}.")


def print_contest(result: dict[str, Any]) -> None:
    """The result of a training job."""
    outcome = "now serves" if result["promoted"] else "is kept, but the current model goes on serving"
    output.print(f"{_scores(result)} on {result['held_out']:,} held out. {result['model']} {outcome}.")


def _scores(contest: dict[str, Any]) -> str:
    return f"{contest['metric']} {contest['new']:.3f} against {contest['current']:.3f}"


def _change(path: str, **request: Any) -> None:
    client = Client.find()
    change = client.call("POST", path, **request)
    if change["job"]:
        client.follow(change["job"], "Bringing stored results up to date")
    output.print(f"{change['model'] or 'The shipped model'} now serves.")
