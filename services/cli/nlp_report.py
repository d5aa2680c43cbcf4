"""`roamkin evaluate nlp`."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option
lazy import numpy as np
lazy from rich.progress import track

from ..common.problems import Invalid, Problem
from ..common.sections import Section
from .options import assignments
from .photo_folders import TagsFile, sample_photos
from .reports import chart_script, print_sections, require_charts
from .terminal import AsJson, messages, plain, print_json
lazy from ..nlp.encoders.files import trying_out
lazy from ..nlp.encoders.loaded import load_encoder
lazy from ..nlp.encoders.sources import folder_named
lazy from ..nlp.evaluation.comparison import FEWEST_PHOTOS, PAPER_WORDS, Findings, Material, Photo, examine
lazy from ..nlp.evaluation.labelled import read_labelled
lazy from ..nlp.evaluation.page import render
lazy from ..nlp.evaluation.projector import write_projector
lazy from ..profiler.pictures import read_picture
lazy from ..profiler.thumbnails import as_jpeg
lazy from .profiler_material import local_profiler

THUMBNAIL = 112
FIGURES = ("accuracy", "macro_f1", "auc")


def _table(text: str) -> Any:
    return Option(exists=True, dir_okay=False, help=text)


def evaluate_nlp(
    encoders: Annotated[list[str], Argument(help="Names on the hub, or folders.")],
    out: Annotated[Path, Option(dir_okay=False, help="The report to write.")] = Path("encoders.html"),
    reviews: Annotated[Path | None, _table("A table of `text`, with `stars` or `label`.")] = None,
    test: Annotated[Path | None, _table("Test on this, and not on a quarter of --reviews.")] = None,
    halves: Annotated[Path | None, _table("A second table, such as one of two classes.")] = None,
    photos: Annotated[Path | None, Option(exists=True, file_okay=False, help="A folder of photos.")] = None,
    tags: TagsFile = None,
    column: Annotated[
        list[str] | None, Option(help="FIELD=HEADING, for text, stars, label, file or tags.")
    ] = None,
    word: Annotated[list[str] | None, Option(help="Find its synonyms, and not the paper's words'.")] = None,
    sample: Annotated[int, Option(min=20, help="The most texts to take from each table.")] = 4000,
    photo_sample: Annotated[int, Option(min=5, max=5000, help="The most photos.")] = 300,
    word_sample: Annotated[int | None, Option(min=10, help="Search only so many common words.")] = None,
    method: Annotated[Literal["default", "paper"], Option(help="How topics are found.")] = "default",
    as_json: AsJson = False,
) -> None:
    """Compare text encoders on the TourBERT paper's tasks, in one HTML report. Needs no server."""
    chosen = assignments("--column", column)
    if unknown := chosen.keys() - {"text", "stars", "label", "file", "tags"}:
        raise BadParameter(f'there is no field "{min(unknown)}".', param_hint="--column")
    if (test and not reviews) or (tags and not photos):
        raise BadParameter("--test goes with --reviews, and --tags with --photos.")
    require_charts()
    if photos and not find_spec("umap"):
        raise Problem(409, 'A map of photos needs the "report" extra: install Roamkin as roamkin[report].')
    out.parent.mkdir(parents=True, exist_ok=True)

    tables = [(path, tested) for path, tested in ((reviews, test), (halves, None)) if path]
    labelled = [read_labelled(*table, sample, {} if at else chosen) for at, table in enumerate(tables)]
    tagged = sample_photos(photos, tags, photo_sample, chosen) if photos else {}
    folders = {name: folder_named(name) for name in encoders}

    shown = _photos(photos, tagged) if photos else []
    material = Material(labelled, shown, word or PAPER_WORDS, word_sample, method)
    findings = [_examined(name, folder, material) for name, folder in folders.items()]
    out.write_text(render(material, findings, chart_script()), "utf-8", "replace")
    _print_scores(material, findings, as_json)
    messages.print(f"Wrote {out}.")
    if shown:
        write_projector(projector := out.with_name(f"{out.stem}-projector"), shown, findings)
        messages.print(f"To explore the photos in 3-D: tensorboard --logdir {projector}")


def _examined(name: str, folder: Path, material: Material) -> Findings:
    with trying_out(name):
        (encoder := load_encoder(folder)).encode(["A quiet room."])
    return examine(name, encoder, material, lambda doing: messages.print(plain(f"{name}: {doing}")))


def _photos(folder: Path, tagged: dict[Path, str]) -> list[Photo]:
    if len(tagged) < FEWEST_PHOTOS:
        raise Invalid(f"A map needs {FEWEST_PHOTOS} photos or more; there are {len(tagged)}.")
    pixels = []
    for path in track(tagged, "Reading photos", console=messages, transient=True):
        with path.open("rb") as file:
            pixels.append(read_picture(str(path), file))
    texts = tagged.values() if all(tagged.values()) else _concepts(pixels)
    return [
        Photo(
            str(path).removeprefix(f"{folder}/").encode(errors="replace").decode(),
            text,
            as_jpeg(one, THUMBNAIL),
        )
        for path, text, one in zip(tagged, texts, pixels, strict=True)
    ]


def _concepts(pixels: Sequence[Any]) -> Iterator[str]:
    profiler = local_profiler()
    for start in track(range(0, len(pixels), 8), "Tagging photos", console=messages, transient=True):
        yield from map(", ".join, profiler.score_pictures(np.stack(pixels[start : start + 8]))["concepts"])


def _print_scores(material: Material, findings: Sequence[Findings], as_json: bool) -> None:
    tasks = [
        (data, {one.encoder: {name: getattr(one.scores[at], name) for name in FIGURES} for one in findings})
        for at, data in enumerate(material.labelled)
    ]
    if as_json:
        print_json([{"table": data.name, "labels": data.labels, "scores": scores} for data, scores in tasks])
        return
    print_sections(
        [
            Section(
                f"{len(data.labels)} classes: {data.name}",
                ("Encoder", "Accuracy", "Macro-F1", "ROC AUC"),
                [[name, *(f"{value:.3f}" for value in row.values())] for name, row in scores.items()],
            )
            for data, scores in tasks
        ]
    )
