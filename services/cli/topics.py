"""`roamkin topics` and `roamkin synonyms`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option
lazy from rich.table import Table

from ..common.problems import Invalid
from .client import Client, upload
from .terminal import AsJson, messages, output, plain, print_json

BAR_WIDTH = 50
QUOTE_WIDTH = 160


def topics(
    pictures: Annotated[
        list[Path] | None, Argument(exists=True, dir_okay=False, help="Photos to sort into topics.")
    ] = None,
    texts: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A UTF-8 file with one text on each line.")
    ] = None,
    place: Annotated[list[str] | None, Option(help="The reviews of the place with this id.")] = None,
    city: Annotated[list[str] | None, Option(help="The reviews of places in this city.")] = None,
    country: Annotated[list[str] | None, Option(help="The reviews of places in this country.")] = None,
    place_type: Annotated[
        list[str] | None, Option("--type", help="The reviews of this type of place.")
    ] = None,
    source: Annotated[list[str] | None, Option(help="The reviews from this source.")] = None,
    k: Annotated[
        int | None, Option("-k", min=1, help="How many topics; else the silhouette decides.")
    ] = None,
    method: Annotated[str, Option(help="default, or paper.")] = "default",
    as_json: AsJson = False,
) -> None:
    """Find the topics of stored reviews, a file of texts, or photos."""
    scope = {"place": place, "city": city, "country": country, "type": place_type, "source": source}
    if sum(map(bool, (pictures, texts, any(scope.values())))) != 1:
        raise BadParameter("give one of these: photos, --texts FILE, or filters such as --place and --city.")
    given: dict[str, Any] = {"texts": _lines(texts)} if texts else scope
    manner = {"method": method} | ({"k": str(k)} if k else {})
    client = Client.find()
    if pictures:
        form = [*manner.items(), *(("pictures", upload(path)) for path in pictures)]
        job = client.call("POST", "/text/topics/pictures", fields=form)
    else:
        job = client.call("POST", "/text/topics", json=given | manner)
    result = client.follow(job, "Finding topics")
    if as_json:
        print_json(result)
        return
    output.print(_board(result["topics"], pictures) if result["topics"] else "There is nothing to read.")
    if result.get("read") != result.get("total"):
        messages.print(f"From a sample of {result['read']:,} of the {result['total']:,} reviews.")
    messages.print(plain(f"Model: {result['model']}"))


def synonyms(
    words: Annotated[list[str] | None, Argument(help="Words, or phrases in quotes.")] = None,
    limit: Annotated[int, Option(help="How many to show for each.")] = 8,
    distribution: Annotated[
        bool, Option("--distribution", help="Show how alike the vocabulary's words are.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the words that the review encoder puts nearest to others. The first use takes a while."""
    if bool(words) == distribution:
        raise BadParameter("give either some words or --distribution.")
    client = Client.find()
    replies = {
        word: client.call("GET", "/text/synonyms", fields={"word": word, "limit": limit})
        for word in words or []
    }
    last = list(replies.values())[-1] if replies else client.call("GET", "/text/synonyms/distribution")
    if as_json:
        print_json(replies if len(replies) > 1 else last)
        return
    for word, reply in replies.items():
        nearest = ", ".join(f"{item['word']} {item['similarity']:.2f}" for item in reply["items"])
        output.print(plain(f"{word}: {nearest}"))
    if distribution:
        output.print(_histogram(last["bins"]))
        output.print(f"{last['words']:,} words; mean {last['mean']:.2f}, deviation {last['deviation']:.2f}.")
    if not last["complete"]:
        messages.print("Only the commoner words have been embedded so far; ask again for the rest.")
    messages.print(plain(f"Model: {last['model']}"))


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    except UnicodeDecodeError:
        raise Invalid(
            f"{path.name} is not UTF-8 text. Save it as that, with one text on each line."
        ) from None


def _board(found: list[dict[str, Any]], pictures: list[Path] | None) -> Table:
    table = Table("Size", "Words", "Nearest", show_lines=True)
    for topic in found:
        if pictures:
            nearest = ", ".join(pictures[at].name for at in topic["example_indices"])
        else:
            nearest = " ".join("".join(topic["examples"][:1]).split())
            nearest = nearest[:QUOTE_WIDTH] + "..." * (len(nearest) > QUOTE_WIDTH)
        stars = f"\n{topic['stars']:.1f} stars" if topic.get("stars") is not None else ""
        table.add_row(f"{topic['size']:,}{stars}", plain(", ".join(topic["words"])), plain(nearest))
    return table


def _histogram(bins: list[dict[str, float]]) -> Table:
    bars, tallest = Table.grid(padding=(0, 2)), max(bin["share"] for bin in bins)
    for bin in bins:
        if bin["share"] >= 0.0005:
            length = round(bin["share"] / tallest * BAR_WIDTH)
            bars.add_row(f"{bin['low']:5.2f} to {bin['high']:5.2f}", f"{bin['share']:5.1%}", "#" * length)
    return bars
