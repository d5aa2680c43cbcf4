"""`roamkin train pictures` and `roamkin import pictures`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from ..common.problems import Invalid
from .client import Client
from .import_reports import OUTCOMES, print_counts, print_faults
from .models import print_contest
from .options import fields_of
from .terminal import AsJson, messages, output, print_json
lazy from ..profiler.bundles import Rejection
lazy from ..profiler.gallery import layout
lazy from ..profiler.retraining import labels
lazy from .packing import archives

Pictures = Annotated[
    Path, Argument(exists=True, help="A folder, a zip or tar archive, or a CSV of pictures.")
]


class Method(StrEnum):
    heads = "heads"
    paper = "paper"


def train_pictures(
    pictures: Pictures,
    method: Annotated[
        Method, Option(help="heads takes seconds; paper fine-tunes seven ResNet-50s, for method=paper.")
    ] = Method.heads,
    epochs: Annotated[float | None, Option(help="For paper: passes over the pictures. Default: 3.")] = None,
    tuned_blocks: Annotated[
        int | None, Option(help="For paper: how many of the 16 blocks learn. Default: the last 3.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Train the server on labelled pictures: a folder for each factor, or a CSV of scores."""
    client, packed = Client.find(), archives(pictures, labels.COLUMNS)
    archive = next(packed)
    if next(packed, None):
        raise Invalid(f"{pictures} is more than one upload can hold, even when shrunk. Train on part of it.")
    options = {"method": method.value, "epochs": epochs, "tuned_blocks": tuned_blocks}
    job = client.call("POST", "/profiles/training", fields=[*fields_of(options), ("file", archive)])
    messages.print(f"Job {job['id']} goes on if you leave; `roamkin jobs cancel` stops it.")
    result = client.follow(job, "Training")
    if result.get("refresh"):
        client.follow(client.call("GET", f"/jobs/{result['refresh']}"), "Bringing stored places up to date")
    if as_json:
        print_json(result)
        return
    _print_rejected(result)
    print_contest(result)
    if "by_luck" in result and result["new"] >= result["by_luck"]:
        output.print(
            f"Shuffled labels reach {result['by_luck']:.3f}. Check the labels, or add more pictures."
        )


def import_pictures(
    pictures: Pictures,
    source: Annotated[str, Option(help="The source of the places.")],
    replace: Annotated[bool, Option("--replace", help="Remove these places' other pictures.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add pictures to places: PLACE_ID/*.jpg, PLACE_ID.jpg, or a CSV of place and file."""
    client, total = Client.find(), dict[str, Any]()
    for archive in archives(pictures, layout.COLUMNS):
        fields = {"file": archive, "source": source, "mode": "replace" if replace else "merge"}
        result = client.follow(client.call("POST", "/imports/pictures", fields=fields), "Importing pictures")
        total = {name: total[name] + value if total else value for name, value in result.items()}
    if as_json:
        print_json(total)
    else:
        _print_rejected(total)
        print_counts(total)
    if not any(total[outcome] for outcome in OUTCOMES):
        raise Exit(1)


def _print_rejected(result: dict[str, Any]) -> None:
    print_faults(result, Rejection.model_validate)
