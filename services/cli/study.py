"""`roamkin study`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, confirm
lazy from rich.table import Table

from ..common.problems import Invalid, Problem
from ..common.schemas import Method
from .client import Client, segment
from .reports import print_sections, require_charts, write_html
from .terminal import AsJson, messages, output, plain, print_json
lazy from ..common.study_sections import sections
lazy from .study_charts import charts

study = Typer(help="Run the papers' user studies, and report on them.", no_args_is_help=True)

StudyId = Annotated[str, Argument(help="An id from `roamkin study list`.")]
AnyStudy = Annotated[str | None, Argument(help="An id from `roamkin study list`; by default the newest.")]


def _path(client: Client, study_id: str | None) -> str:
    if study_id:
        return f"/studies/{segment(study_id)}"
    if newest := next(client.all("/studies"), None):
        return f"/studies/{newest['id']}"
    raise Problem(404, "There is no profile study yet. Open one with `roamkin study create TITLE`.")


@study.command()
def create(
    title: str,
    information: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A text file to show before consent.")
    ] = None,
    method: Annotated[Method, Option(help="The picture model.")] = "default",
    capacity: Annotated[int, Option(help="How many people may begin.")] = 1000,
) -> None:
    """Open a profile study, and print its id."""
    body: dict[str, Any] = {"title": title, "method": method, "capacity": capacity}
    if information:
        try:
            body["information"] = information.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise Invalid(f"{information} is not UTF-8 text. Save it as that.") from None
    print(Client.find().call("POST", "/studies", json=body)["id"])


@study.command("list")
def list_studies(as_json: AsJson = False) -> None:
    """List the profile studies, newest first."""
    studies = list(Client.find().all("/studies"))
    if as_json:
        print_json(studies)
        return
    table = Table("Id", "Open", "Made", "Title", box=None)
    for one in studies:
        table.add_row(one["id"], "yes" if one["open"] else "no", one["created_at"][:10], plain(one["title"]))
    output.print(table)


@study.command()
def close(
    study_id: StudyId, reopen: Annotated[bool, Option("--reopen", help="Open it again.")] = False
) -> None:
    """Take no more answers. Participants can still withdraw."""
    Client.find().call("PATCH", f"/studies/{segment(study_id)}", json={"open": reopen})


@study.command()
def delete(study_id: StudyId, yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a profile study and its answers."""
    if yes or confirm("Delete the study and all its answers?", abort=True, err=True):
        Client.find().call("DELETE", f"/studies/{segment(study_id)}")


@study.command()
def report(
    study_id: AnyStudy = None,
    html: Annotated[
        Path | None, Option(dir_okay=False, help="Also write it, with charts, to this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give a profile study's results, as the paper's Tables 1-4 and Figures 5-7."""
    client = Client.find()
    results = client.call("GET", f"{_path(client, study_id)}/report")
    if as_json:
        print_json(results)
    else:
        output.print(f"{plain(results['title'])}\n", style="bold")
        print_sections(sections(results, {}))
    if html:
        require_charts()

        write_html(html, results["title"], sections(results, charts(results)))


@study.command()
def export(
    study_id: AnyStudy = None,
    out: Annotated[Path | None, Option(dir_okay=False, help="Standard output if left out.")] = None,
) -> None:
    """Write a profile study's answers as CSV."""
    client = Client.find()
    content = client.download(f"{_path(client, study_id)}/answers")
    if out:
        out.write_bytes(content)
        messages.print(f"Wrote {out}.")
    else:
        sys.stdout.buffer.write(content)
