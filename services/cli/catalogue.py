"""`roamkin import` and `roamkin sources`."""

import json
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from rich.table import Table
from typer import Argument, BadParameter, Exit, Option, Typer

from .client import Client, upload
from .terminal import AsJson, messages, output, plain, print_json

imports = Typer(help="Bring data in.", no_args_is_help=True)
sources = Typer(help="List and remove the catalogue's sources.", no_args_is_help=True)

REJECTIONS_SHOWN = 20


@imports.command()
def places(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A CSV file, gzipped or not.")],
    source: Annotated[str, Option(help="A name for where the places come from.")],
    column: Annotated[
        list[str] | None, Option(help="FIELD=HEADING, to read a field from another column.")
    ] = None,
    place_type: Annotated[str, Option("--type", help="For rows that have no type.")] = "",
    city: Annotated[str, Option(help="For rows that have no city.")] = "",
    country: Annotated[str, Option(help="For rows that have no country.")] = "",
    replace: Annotated[
        bool, Option("--replace", help="Remove the source's places that the file lacks.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add or update places from a file."""
    if any("=" not in choice for choice in column or []):
        raise BadParameter("write it as FIELD=HEADING, such as name=Title.", param_hint="--column")
    form = {
        "file": upload(file),
        "source": source,
        "columns": json.dumps(dict(choice.split("=", 1) for choice in column or [])),
        "type": place_type,
        "city": city,
        "country": country,
        "mode": "replace" if replace else "merge",
    }
    client = Client.find()
    result = client.follow(
        client.call("POST", "/imports/places", fields=form), f"Importing {plain(file.name)}"
    )
    if as_json:
        print_json(result)
    else:
        _report(file.name, result)
    if not result["added"] + result["updated"] + result["unchanged"]:
        raise Exit(1)


@imports.command()
def starter() -> None:
    """Load the starter catalogue, as the source "starter"."""
    client = Client.find()
    _report(
        "starter", client.follow(client.call("POST", "/imports/starter"), "Loading the starter catalogue")
    )


def _report(name: str, result: dict[str, Any]) -> None:
    for row in result["rejected"][:REJECTIONS_SHOWN]:
        messages.print(plain(f"{name} line {row['line']}: {row['reason']}"))
    if result["rejected_count"] > REJECTIONS_SHOWN:
        messages.print(f"... and {result['rejected_count'] - REJECTIONS_SHOWN:,} more; --json lists them.")
    counts = [f"{result[outcome]:,} {outcome}" for outcome in ("added", "updated", "unchanged")]
    counts += [f"{result['removed']:,} removed"] if result["removed"] else []
    output.print(f"{', '.join(counts)}, {result['rejected_count']:,} rejected.")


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
    client = Client.find()
    result = client.follow(
        client.call("DELETE", f"/sources/{quote(name, safe='')}"), f"Removing {plain(name)}"
    )
    output.print(f"{result['removed']:,} places removed.")
