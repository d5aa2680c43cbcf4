"""`roamkin profile`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option
lazy from rich.table import Table

from ..common.factors import TITLES
from .client import Client, upload
from .terminal import AsJson, output, plain, print_json

BAR_WIDTH = 20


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
    names = list(map(str, pictures or []))
    if len({Path(name).name for name in names}) == len(set(names)):
        names = [Path(name).name for name in names]
    output.print(_bars(made, names), "")
    for name, picture in zip(names, made["pictures"], strict=True):
        output.print(plain(f"{name}: {', '.join(picture['concepts'])}{_remark(picture, names)}"), style="dim")
    if made["says_little"]:
        output.print("None of these pictures says much about travel. Try some of places or things you enjoy.")
    elif made["margins"] and made["diversity"]:
        output.print(
            f"Diversity {made['diversity']['euclidean']:.2f} (0 is all alike; 1.1 is typical). "
            "Each ± holds about four times in five."
        )
    output.print("", _places(places) if places else "No place in the catalogue matches.")


def _remark(picture: dict[str, Any], names: list[str]) -> str:
    if picture["duplicate_of"] is not None:
        return f" (the same as {names[picture['duplicate_of']]}; counted once)"
    return " (says little about travel)" if picture["says_little"] else ""


def _bars(made: dict[str, Any], names: list[str]) -> Table:
    bars = Table.grid(padding=(0, 2))
    full, empty = ("#", ".") if output.options.ascii_only else ("█", "░")
    for name, title in TITLES.items():
        score, why = made["factors"][name], made["explanations"].get(name)
        margin = f" ± {made['margins'][name]:.2f}" if made["margins"] else ""
        cause = ""
        if why and why["pictures"]:
            cause = ": ".join(filter(None, (names[why["pictures"][0]], ", ".join(why["concepts"][:2]))))
        bar = (full * round(score * BAR_WIDTH)).ljust(BAR_WIDTH, empty)
        bars.add_row(title, bar, f"{score:.2f}{margin}", plain(cause))
    return bars


def _places(places: list[dict[str, Any]]) -> Table:
    table = Table("Place", "Where", "Type", "Fit", "Why", show_lines=True)
    for place in places:
        where = ", ".join(filter(None, (place["city"], place["country"])))
        cells = (place["name"], where, place["type"], f"{place['score']:.0%}", "\n".join(place["reasons"]))
        table.add_row(*map(plain, cells))
    return table
