"""`roamkin study clusters`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer
lazy from rich.progress import track
lazy from rich.table import Table

from ..common.problems import Problem
from .client import Client, segment, upload
from .encoder_folders import name_for_server
from .options import assignments
from .photo_folders import TagsFile, sample_photos
from .terminal import AsJson, messages, output, plain, print_json

clusters = Typer(help="Have people rate the photo clusters of two encoders.", no_args_is_help=True)

StudyId = Annotated[str, Argument(help="An id from `roamkin study clusters list`.")]
PHOTOS_IN_A_REQUEST = 4  # Each may be 50 MB, and a request 200.


@clusters.command()
def create(
    photos: Annotated[Path, Argument(exists=True, file_okay=False, help="A folder of photos.")],
    encoders: Annotated[tuple[str, str], Argument(help="Two hub names, folders or encoders' ids.")],
    title: Annotated[str, Option(help="What participants see.")] = "How alike are these photos?",
    tags: TagsFile = None,
    column: Annotated[list[str] | None, Option(help="FIELD=HEADING, for file or tags.")] = None,
    count: Annotated[int | None, Option("--clusters", help="For each encoder; up to 25 by default.")] = None,
    sample: Annotated[int, Option(min=1, help="The most photos to use.")] = 5000,
    method: Annotated[str, Option(help="paper clusters the vectors as they are.")] = "default",
) -> None:
    """Cluster photos with both encoders and open the study. Prints its id."""
    chosen = list(sample_photos(photos, tags, sample, assignments("--column", column)).items())
    client = Client.find()
    names = [name_for_server(client, name) for name in encoders]
    study = {"title": title, "encoders": names, "clusters": count, "method": method}
    path = _path(client.call("POST", "/cluster-studies", json=study)["id"])
    try:
        starts = range(0, len(chosen), PHOTOS_IN_A_REQUEST)
        for start in track(starts, "Sending photos", console=messages, transient=True):
            part = chosen[start : start + PHOTOS_IN_A_REQUEST]
            form: list[tuple[str, Any]] = [("pictures", upload(photo)) for photo, _ in part]
            client.call("POST", f"{path}/photos", fields=form + [("tags", text) for _, text in part if text])
        made = client.follow(client.call("POST", f"{path}/open"), "Clustering")
    except Problem:
        client.call("DELETE", path)
        raise
    messages.print(f"The study is open, with {made['clusters']} clusters from {made['photos']:,} photos.")
    output.print(made["study"])


@clusters.command("list")
def list_studies(as_json: AsJson = False) -> None:
    """List them, newest first."""
    studies = list(Client.find().all("/cluster-studies"))
    if as_json:
        print_json(studies)
        return
    table = Table("Id", "State", "Title", "Encoders", box=None)
    table.columns[0].no_wrap = True
    for study in studies:
        table.add_row(study["id"], study["state"], plain(study["title"]), plain("\n".join(study["encoders"])))
    output.print(table)


@clusters.command()
def report(study: StudyId, as_json: AsJson = False) -> None:
    """Show each encoder's mean rating, the paired t-test and Cohen's d."""
    analysis = Client.find().call("GET", f"{_path(study)}/analysis")
    if as_json:
        print_json(analysis)
        return
    table = Table("Encoder", "Clusters", "Mean (1 is very similar)", "Deviation", box=None)
    for side in analysis["encoders"]:
        figures = ("" if side[key] is None else f"{side[key]:.2f}" for key in ("mean", "deviation"))
        table.add_row(plain(side["encoder"]), str(len(side["clusters"])), *figures)
    test = analysis["test"]
    output.print(table)
    output.print(
        f"{analysis['participants']} took part, {analysis['finished']} finished, "
        f"and {test['pairs']} rated both encoders."
    )
    if test["t"] is None:
        output.print("A t-test needs two or more of those, whose differences are not all the same.")
        return
    low, high = test["interval"]
    output.print(
        f"First minus second: {test['difference']:.2f} (95% interval {low:.2f} to {high:.2f}); "
        f"t({test['degrees_of_freedom']}) = {test['t']:.2f}, p = {test['p']:.3g}, d = {test['cohens_d']:.2f}."
    )


@clusters.command()
def export(study: StudyId, out: Annotated[Path, Argument(dir_okay=False, help="The CSV to write.")]) -> None:
    """Write every rating to a CSV file."""
    out.write_bytes(Client.find().download(f"{_path(study)}/export"))
    messages.print(f"Wrote {out}.")


@clusters.command()
def close(study: StudyId) -> None:
    """Take no more answers."""
    Client.find().call("POST", f"{_path(study)}/close")


@clusters.command()
def delete(study: StudyId) -> None:
    """Delete a study with its photos and answers."""
    Client.find().call("DELETE", _path(study))


def _path(study: str) -> str:
    return f"/cluster-studies/{segment(study)}"
