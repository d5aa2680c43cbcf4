"""`roamkin import`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from .client import Client, upload
from .import_reports import OUTCOMES, print_counts, print_faults, print_reading
from .options import assignments
from .terminal import AsJson, plain, print_json

imports = Typer(help="Bring data in.", no_args_is_help=True)

File = Annotated[
    Path, Argument(exists=True, dir_okay=False, help="CSV, TSV, xlsx, JSON or JSON Lines, gzipped or not.")
]
Source = Annotated[str, Option(help="A name for where the data comes from.")]
PlaceSource = Annotated[str, Option(help="The source of the places that the file names, if not --source.")]
Column = Annotated[list[str] | None, Option(help="FIELD=HEADING, to read a field from another column.")]
Replace = Annotated[bool, Option("--replace", help="Remove what the source has and the file lacks.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show how the file would be read, and write nothing.")]


@imports.command()
def places(
    file: File,
    source: Source,
    column: Column = None,
    place_type: Annotated[str, Option("--type", help="For rows that have no type.")] = "",
    city: Annotated[str, Option(help="For rows that have no city.")] = "",
    country: Annotated[str, Option(help="For rows that have no country.")] = "",
    replace: Replace = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Add or update places from a file."""
    form = {"source": source, "type": place_type, "city": city, "country": country}
    _import("places", file, form, column, replace, dry_run, as_json)


def _add_command_about_places(kind: str, summary: str) -> None:
    @imports.command(kind, help=summary)
    def command(
        file: File,
        source: Source,
        place_source: PlaceSource = "",
        column: Column = None,
        replace: Replace = False,
        dry_run: DryRun = False,
        as_json: AsJson = False,
    ) -> None:
        _import(
            kind, file, {"source": source, "place_source": place_source}, column, replace, dry_run, as_json
        )


_add_command_about_places("ratings", "Add or update ratings from a file of user, place and rating.")
_add_command_about_places(
    "pairs", "Add pairs of similar places from a file of user, place and similar_place."
)


@imports.command()
def reviews(
    file: File,
    source: Source,
    place_source: PlaceSource = "",
    place: Annotated[str, Option(help="The id of the place, for rows that name none.")] = "",
    date_order: Annotated[str, Option(help="dmy or mdy, where 01/02/2024 could be either.")] = "",
    column: Column = None,
    replace: Replace = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Add or update reviews from a file of place and text. They are then analysed in the background."""
    form = {"source": source, "place_source": place_source, "place": place, "date_order": date_order}
    _import("reviews", file, form, column, replace, dry_run, as_json)


@imports.command()
def starter() -> None:
    """Load the starter catalogue, as the source "starter"."""
    client = Client.find()
    print_counts(client.follow(client.call("POST", "/imports/starter"), "Loading the starter catalogue"))


def _import(
    kind: str,
    file: Path,
    form: dict[str, str],
    column: list[str] | None,
    replace: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    fields = {
        **{name: value for name, value in form.items() if value},
        "file": upload(file),
        "columns": json.dumps(assignments("--column", column)),
        "mode": "replace" if replace else "merge",
        "dry_run": json.dumps(dry_run),
    }
    client = Client.find()
    job = client.call("POST", f"/imports/{kind}", fields=fields)
    result = client.follow(job, f"{'Reading' if dry_run else 'Importing'} {plain(file.name)}")
    if as_json:
        print_json(result)
    else:
        print_faults(result, lambda row: f"{file.name} line {row['line']}: {row['reason']}")
        (print_reading if dry_run else print_counts)(result)
    good = result["rows"] - result["rejected_count"] if dry_run else sum(result[name] for name in OUTCOMES)
    if not good:
        raise Exit(1)
