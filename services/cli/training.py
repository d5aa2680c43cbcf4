"""`roamkin train` and `roamkin evaluate`, which run the models in this process and need no server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.progress import track
from rich.table import Table
from typer import Argument, Option, Typer

from .terminal import AsJson, messages, output, print_json

if TYPE_CHECKING:
    from ..common.arrays import Matrix
    from ..profiler.encoder import ClipEncoder

train = Typer(help="Fit a model.", no_args_is_help=True)
evaluate = Typer(help="Measure a model on data that it was not fitted on.", no_args_is_help=True)

Destinations = Annotated[
    Path,
    Argument(
        exists=True, file_okay=False, help="A folder of photos for each destination, scored in FOLDER.csv."
    ),
]
Encoder = Annotated[str | None, Option(help="An OpenAI CLIP model on the hub, in open_clip's format.")]
Wikivoyage = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, help="The Wikivoyage listings that the text labels refer to."),
]


@train.command("profiler")
def train_profiler(
    folder: Destinations,
    out: Annotated[Path, Option(dir_okay=False, help="Where to write the heads.")],
    wikivoyage: Wikivoyage = None,
    encoder: Encoder = None,
) -> None:
    """Fit the picture and text heads. Serve them by setting ROAMKIN_PROFILER_HEADS."""
    from ..profiler.examples import concept_bank
    from ..profiler.fitting import fit_picture_head, fit_text_head
    from ..profiler.heads import Heads

    name, clip = _encoder(encoder)
    bank = concept_bank(clip)
    picture_head = fit_picture_head(*_albums(folder, clip), bank)
    Heads(name, bank, picture_head, fit_text_head(*_texts(clip, wikivoyage))).save(out)
    messages.print(f"Wrote {out}.")


@evaluate.command("profiler")
def evaluate_profiler(
    folder: Destinations, wikivoyage: Wikivoyage = None, encoder: Encoder = None, as_json: AsJson = False
) -> None:
    """Cross-validate the picture head by destination; with --wikivoyage, the text head too."""
    from ..common.factors import FACTORS, TITLES
    from ..profiler.examples import concept_bank
    from ..profiler.fitting import mean_guess_error, picture_accuracy, text_accuracy

    _, clip = _encoder(encoder)
    albums, scores = _albums(folder, clip)
    with messages.status("Cross-validating"):
        measured = picture_accuracy(albums, scores, concept_bank(clip))
        text = text_accuracy(*_texts(clip, wikivoyage)) if wikivoyage else None
    figures = {"mae": measured.mae, "spearman": measured.spearman, "bias": measured.bias}
    baseline = mean_guess_error(scores)
    if as_json:
        print_json(
            {key: float(values.mean()) for key, values in figures.items()}
            | {"destinations": len(albums), "mean_guess_mae": baseline}
            | {
                "factors": {
                    name: {key: float(values[at]) for key, values in figures.items()}
                    for at, name in enumerate(FACTORS)
                }
            }
            | (
                {"text": {"mae": float(text.mae.mean()), "spearman": float(text.spearman.mean())}}
                if text
                else {}
            )
        )
        return
    table = Table("Factor", "MAE", "Spearman", "Mean error", box=None)
    for at, name in enumerate(FACTORS):
        table.add_row(TITLES[name], *(f"{values[at]: .3f}" for values in figures.values()))
    table.add_row("Mean", *(f"{values.mean(): .3f}" for values in figures.values()), style="bold")
    output.print(table)
    output.print(
        f"Five folds of {len(albums)} destinations. Always guessing the mean gives MAE {baseline:.3f}."
    )
    if text:
        output.print(
            f"Texts (model-labelled): MAE {text.mae.mean():.3f}, Spearman {text.spearman.mean():.3f}."
        )


def _encoder(name: str | None) -> tuple[str, "ClipEncoder"]:
    from ..common.runtime import Runtime
    from ..profiler.encoder import ClipEncoder
    from ..profiler.models import DEFAULT_ENCODER, clip_model

    source = clip_model(name or DEFAULT_ENCODER)
    source.download()
    return source.name, ClipEncoder(source, Runtime.best())


def _albums(folder: Path, clip: "ClipEncoder") -> tuple[list["Matrix"], "Matrix"]:
    import numpy as np

    from ..profiler.examples import destinations

    folder = folder.absolute()
    nested = [path for path in (folder / "destinations", folder / "photos" / "destinations") if path.is_dir()]
    found = destinations(nested[0] if nested else folder)
    albums = [
        place.encode(clip) for place in track(found, "Reading photos", console=messages, transient=True)
    ]
    return albums, np.array([place.scores.scores() for place in found])


def _texts(clip: "ClipEncoder", wikivoyage: Path | None) -> tuple["Matrix", "Matrix"]:
    from ..places.starter import starter_files
    from ..profiler.examples import labelled_texts

    catalogues = [("starter", path) for path in starter_files()]
    return labelled_texts(clip, [*catalogues, ("wikivoyage", wikivoyage)] if wikivoyage else catalogues)
