"""`roamkin reviews`."""

from textwrap import shorten
from typing import Annotated, Any

from typer import Argument, Option, Typer
lazy from rich.table import Table

from .client import Client, segment
from .terminal import AsJson, output, plain, print_json

reviews = Typer(help="What visitors say.", no_args_is_help=True)


@reviews.command()
def search(
    words: Annotated[str, Argument(help="What to look for, by meaning. Without it, the newest.")] = "",
    place: Annotated[str, Option(help="A place's id.")] = "",
    city: str = "",
    aspect: Annotated[str, Option(help="Such as room, food or crowds.")] = "",
    sentiment: Annotated[str, Option(help="negative, neutral or positive.")] = "",
    limit: int = 10,
    as_json: AsJson = False,
) -> None:
    """Find reviews."""
    query = {
        "q": words,
        "place": place,
        "city": city,
        "aspect": aspect,
        "sentiment": sentiment,
        "limit": limit,
    }
    found = Client.find().call(
        "GET", "/reviews", fields={name: value for name, value in query.items() if value}
    )
    if as_json:
        print_json(found)
        return
    table = Table("Place", "Date", "Stars", "Sentiment", "Review", box=None)
    for review in found["items"]:
        text = shorten(plain(f"{review['title'] or ''} {review['text']}"), 300, placeholder="…")
        label = review["sentiment"]["label"] if review["sentiment"] else ""
        table.add_row(
            review["place"], review["date"], f"{review['stars']:g}" if review["stars"] else "", label, text
        )
    output.print(table if found["items"] else "No review matches.")


@reviews.command()
def summary(
    place: Annotated[str, Argument(help="A place's id.")],
    period: Annotated[str, Option(help="month, quarter or year.")] = "year",
    as_json: AsJson = False,
) -> None:
    """Show what visitors like and dislike about a place."""
    found = Client.find().call("GET", f"/places/{segment(place)}/opinions", fields={"period": period})
    if as_json:
        print_json(found)
        return
    overall = found["sentiment"]
    output.print(f"{overall['count']:,} of {found['reviews']:,} reviews analysed.")
    if not overall["count"]:
        return
    table = Table("", "Liked", "Mixed", "Disliked", "Score", "Similar places", box=None)
    table.add_row("overall", *_counts(overall), style="bold")
    for aspect in found["aspects"]:
        table.add_row(aspect["aspect"], *_counts(aspect), _signed(aspect["similar_score"]))
    table.add_row()
    for stretch in found["over_time"]:
        table.add_row(f"from {stretch['start']}", *_counts(stretch["sentiment"]))
    output.print(table)
    for aspect in found["aspects"]:
        output.print(f"\n{aspect['aspect']}", style="bold")
        for sign, quotes in (("+", aspect["praise"]), ("-", aspect["complaints"])):
            for quote in quotes[:1]:
                output.print(f"  {sign} {plain(quote['text'])}", soft_wrap=True)
    if found["similar"]:
        output.print(f"\nSimilar places: {plain('; '.join(other['name'] for other in found['similar']))}")


def _counts(tally: dict[str, Any]) -> list[str]:
    return [*(f"{tally[label]:,}" for label in ("positive", "neutral", "negative")), _signed(tally["score"])]


def _signed(score: float | None) -> str:
    return "" if score is None else f"{score:+.2f}"
