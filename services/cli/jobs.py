"""`roamkin jobs`."""

from itertools import islice
from typing import Annotated

from typer import Argument, Option, Typer
lazy from rich.table import Table

from .client import Client, segment
from .terminal import AsJson, output, plain, print_json

jobs = Typer(help="Long work on the server: list, follow, cancel, resume.", no_args_is_help=True)

JobId = Annotated[str, Argument(help="An id from `roamkin jobs list`.")]


@jobs.command("list")
def list_jobs(limit: Annotated[int, Option(min=1)] = 20, as_json: AsJson = False) -> None:
    """List the newest."""
    newest = list(islice(Client.find().all("/jobs"), limit))
    if as_json:
        print_json(newest)
        return
    table = Table("Id", "Kind", "State", "Progress", "Error", box=None)
    table.columns[0].no_wrap = True
    for job in newest:
        table.add_row(job["id"], job["kind"], job["state"], f"{job['progress']:.0%}", plain(job["error"]))
    output.print(table)


@jobs.command()
def follow(job: JobId) -> None:
    """Wait for a job, and print its result as JSON."""
    _follow("GET", f"/jobs/{segment(job)}")


@jobs.command()
def cancel(job: JobId) -> None:
    """Stop a job. What it has already stored stays."""
    Client.find().call("POST", f"/jobs/{segment(job)}/cancel")


@jobs.command()
def resume(job: JobId) -> None:
    """Go on with cancelled training, from its last snapshot."""
    _follow("POST", f"/jobs/{segment(job)}/resume")


def _follow(method: str, path: str) -> None:
    client = Client.find()
    job = client.call(method, path)
    print_json(client.follow(job, job["kind"]))
