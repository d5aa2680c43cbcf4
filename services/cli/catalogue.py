"""`roamkin places`, `roamkin export` and `roamkin sources`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer
lazy from rich.table import Table

from .client import Client, segment
from .options import assignments, fields_of
from .terminal import AsJson, output, plain, print_json

places = Typer(help="Add, change and delete single places.", no_args_is_help=True)
exports = Typer(help="Take data out.", no_args_is_help=True)
sources = Typer(help="List and remove the catalogue's sources.", no_args_is_help=True)

PlaceId = Annotated[str, Argument(metavar="ID", help="Such as london:17.")]
Fields = Annotated[
    list[str] | None,
    Option("--set", help="FIELD=VALUE, such as city=Lyon or rating=4.5. No value clears it."),
]
Attributes = Annotated[list[str] | None, Option("--attribute", help="NAME=VALUE. No value removes it.")]
Filter = Annotated[list[str] | None, Option(help="Only these; may be repeated.")]


@places.command()
def add(
    name: str,
    place_type: Annotated[str, Option("--type", help="Such as hotel or museum.")],
    source: Annotated[str, Option(help="The source to add it to.")] = "manual",
    fields: Fields = None,
    attributes: Attributes = None,
    as_json: AsJson = False,
) -> None:
    """Add a place, and print its id."""
    body = {"name": name, "type": place_type, "source": source, **_changes(fields, attributes)}
    _print_place(Client.find().call("POST", "/places", json=body), as_json)


@places.command()
def edit(
    place: PlaceId, fields: Fields = None, attributes: Attributes = None, as_json: AsJson = False
) -> None:
    """Change some of a place's fields."""
    path = f"/places/{segment(place)}"
    _print_place(Client.find().call("PATCH", path, json=_changes(fields, attributes)), as_json)


@places.command()
def delete(place: PlaceId) -> None:
    """Delete a place."""
    _remove("places", place)


def _changes(fields: list[str] | None, attributes: list[str] | None) -> dict[str, Any]:
    def values(option: str, given: list[str] | None) -> dict[str, Any]:
        return {name: value or None for name, value in assignments(option, given).items()}

    return values("--set", fields) | {"attributes": values("--attribute", attributes)}


def _print_place(place: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(place)
    else:
        print(place["id"])


@exports.command("places")
def export_places(
    file: Annotated[Path | None, Argument(dir_okay=False, help="Standard output if left out.")] = None,
    file_format: Annotated[
        str, Option("--format", help="csv or jsonl. By default jsonl for a file named so, else csv.")
    ] = "",
    source: Filter = None,
    place_type: Annotated[list[str] | None, Option("--type", help="Only these; may be repeated.")] = None,
    country: Filter = None,
    city: Filter = None,
) -> None:
    """Write places to a file that imports again unchanged."""
    filters = {"source": source, "type": place_type, "country": country, "city": city}
    named = "jsonl" if file and file.suffix.lower() in (".jsonl", ".ndjson") else "csv"
    content = Client.find().download(
        "/exports/places", fields=fields_of({**filters, "format": file_format or named})
    )
    if file:
        file.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)


@sources.command("list")
def list_sources() -> None:
    """Show each source and how many places it has."""
    table = Table("Source", "Places", box=None)
    for source in Client.find().all("/sources"):
        table.add_row(source["name"], f"{source['places']:,}")
    output.print(table)


@sources.command()
def remove(name: str) -> None:
    """Remove a source and all its places."""
    _remove("sources", name)


def _remove(collection: str, name: str) -> None:
    client = Client.find()
    job = client.call("DELETE", f"/{collection}/{segment(name)}")
    result = client.follow(job, f"Removing {plain(name)}")
    output.print(f"{result['removed']:,} places removed.")
