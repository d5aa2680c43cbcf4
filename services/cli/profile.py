"""`roamkin profile`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from rich.table import Table
from typer import Argument, BadParameter, Option

from ..common.factors import TITLES
from .client import Client, upload
from .terminal import AsJson, output, plain, print_json

BAR_WIDTH = 30


class Aggregation(StrEnum):
    avg = "avg"
    rwa = "rwa"


def profile(
    pictures: Annotated[
        list[Path] | None, Argument(exists=True, dir_okay=False, help="Three to seven pictures, best first.")
    ] = None,
    text: Annotated[str | None, Option(help="A sentence about the trip you want.")] = None,
    aggregation: Annotated[Aggregation, Option(help="rwa weighs earlier pictures more.")] = Aggregation.avg,
    place_type: Annotated[list[str] | None, Option("--type", help="Only places of this type.")] = None,
    country: Annotated[list[str] | None, Option(help="Only places in this country.")] = None,
    city: Annotated[list[str] | None, Option(help="Only places in this city.")] = None,
    source: Annotated[list[str] | None, Option(help="Only places from this source.")] = None,
    user: Annotated[str, Option(help="Keep the result as this user's profile.")] = "",
    limit: Annotated[int, Option(help="How many places to show.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Show the Seven-Factor profile of some pictures or a sentence, and places that fit it."""
    if not pictures and not text:
        raise BadParameter('give three to seven pictures, or --text "a quiet beach".')
    client = Client.find()
    if pictures:
        form = [
            ("aggregation", aggregation.value),
            ("user", user),
            *(("pictures", upload(path)) for path in pictures),
        ]
        made = client.call("POST", "/profiles", fields=form)
    else:
        made = client.call("POST", "/profiles/text", json={"text": text, "user": user})
    wish = {"factors": made["factors"], "concepts": made["concepts"], "text": text, "limit": limit}
    wish |= {"type": place_type, "country": country, "city": city, "source": source}
    places = client.call("POST", "/recommendations", json=wish)["items"]
    if as_json:
        print_json({**made, "places": places})
        return
    output.print(_bars(made["factors"]), "")
    for path, picture in zip(pictures or [], made["pictures"], strict=True):
        output.print(plain(f"{path.name}: {', '.join(picture['concepts'])}"), style="dim")
    output.print("", _places(places) if places else "No place in the catalogue matches.")


def _bars(factors: dict[str, float]) -> Table:
    bars = Table.grid(padding=(0, 2))
    full, empty = ("#", ".") if output.options.ascii_only else ("█", "░")
    for name, title in TITLES.items():
        bars.add_row(
            title, (full * round(factors[name] * BAR_WIDTH)).ljust(BAR_WIDTH, empty), f"{factors[name]:.2f}"
        )
    return bars


def _places(places: list[dict[str, Any]]) -> Table:
    table = Table("Place", "Where", "Type", "Fit", "Why", show_lines=True)
    for place in places:
        where = ", ".join(filter(None, (place["city"], place["country"])))
        cells = (place["name"], where, place["type"], f"{place['score']:.0%}", "\n".join(place["reasons"]))
        table.add_row(*map(plain, cells))
    return table
