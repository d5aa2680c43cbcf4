"""`roamkin crawl`."""

from typing import Annotated, Any

from typer import Argument, Option, Typer
lazy from rich.table import Table

from .client import Client, segment
from .import_reports import outcomes
from .options import chosen
from .terminal import AsJson, messages, output, plain, print_json

crawl = Typer(help="Fetch the places of cities from outside sources.", no_args_is_help=True)

Cities = Annotated[list[str], Argument(metavar="CITY...", help="One or more cities.")]
Source = Annotated[str, Option(help="The source to store the places under.")]
Country = Annotated[str | None, Option(help="The country that the cities are in.")]
EveryDays = Annotated[int | None, Option(help="Crawl again at this interval.")]


@crawl.command()
def tripadvisor(
    cities: Cities,
    budget: Annotated[int, Option(help="The most billing units that one run may spend.")],
    contract_allows_storing: Annotated[
        bool, Option("--contract-allows-storing", help="State that your contract allows storing content.")
    ] = False,
    radius_km: Annotated[float | None, Option(help="How far to go from the centre. Default: 8.")] = None,
    reviews_per_place: Annotated[int | None, Option(help="The most reviews of a place. Default: 20.")] = None,
    source: Source = "tripadvisor",
    country: Country = None,
    every_days: EveryDays = None,
    as_json: AsJson = False,
) -> None:
    """Fetch places, ratings, ranks and reviews through TripAdvisor's Terra API."""
    _run(
        "tripadvisor",
        as_json,
        cities=cities,
        budget=budget,
        contract_allows_storing=contract_allows_storing,
        radius_km=radius_km,
        reviews_per_place=reviews_per_place,
        source=source,
        country=country,
        every_days=every_days,
    )


@crawl.command()
def wikivoyage(
    cities: Cities,
    source: Source = "wikivoyage",
    country: Country = None,
    every_days: EveryDays = None,
    as_json: AsJson = False,
) -> None:
    """Fetch the listings of Wikivoyage articles and their districts."""
    _run("wikivoyage", as_json, cities=cities, source=source, country=country, every_days=every_days)


def _run(site: str, as_json: bool, **options: Any) -> None:
    client = Client.find()
    job = client.call("POST", f"/crawls/{site}", json=chosen(options))
    messages.print(f"The crawl goes on if you leave; `roamkin crawl stop {job['id']}` ends it.")
    result = client.follow(job, f"Crawling {site}")
    if as_json:
        print_json(result)
        return
    for note in result["notes"]:
        messages.print(plain(note))
    output.print(f"Places: {outcomes(result)}.")
    if result["skipped"]:
        output.print(f"Unreadable records: {result['skipped']:,}.")
    if "spent" in result:
        output.print(f"Reviews: {outcomes(result['reviews'])}.")
        ending = "." if result["complete"] else "; the budget ran out before the crawl was complete."
        output.print(f"Spent {result['spent']:,} of {result['budget']:,} units{ending}")


@crawl.command()
def stop(job_id: str) -> None:
    """Stop a crawl, keeping what it has stored."""
    Client.find().call("DELETE", f"/crawls/jobs/{segment(job_id)}")
    messages.print("Stopped.")


@crawl.command()
def schedules() -> None:
    """List the crawls that repeat."""
    table = Table("Id", "Site", "Source", "Cities", "Budget", "Every (days)", "Next", box=None)
    for schedule in Client.find().all("/crawls/schedules"):
        options = schedule["options"]
        what = (options["source"], ", ".join(options["cities"]), options.get("budget"))
        when = (schedule["every_days"], schedule["next_at"][:10])
        table.add_row(*map(plain, (schedule["id"], schedule["site"], *what, *when)))
    output.print(table)


@crawl.command()
def unschedule(schedule_id: str) -> None:
    """Stop a crawl from repeating."""
    Client.find().call("DELETE", f"/crawls/schedules/{segment(schedule_id)}")
    messages.print("Removed.")
