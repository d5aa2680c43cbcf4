"""`roamkin train` and `roamkin evaluate`, which run the models in this process and need no server."""

from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

from rich.progress import track
from rich.table import Table
from typer import Argument, Option, Typer

from .terminal import AsJson, messages, output, plain, print_json

if TYPE_CHECKING:
    from ..common.arrays import Matrix
    from ..profiler.encoder import ClipEncoder
    from ..profiler.examples import Embed, LabelledTexts
    from ..profiler.heads import ConceptBank
    from ..profiler.picture_checks import SceneFigures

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
    from ..profiler.fitting import fit_bridge, fit_picture_head, fit_text_head
    from ..profiler.heads import Heads

    name, clip = _encoder(encoder)
    bank = concept_bank(clip)
    picture_head = fit_picture_head(*_albums(folder, clip), bank)
    texts = _texts(clip, _sentence_encoder(), wikivoyage)
    bridge = fit_bridge(texts.meanings, texts.meaning_model, texts.clip)
    Heads(name, bank, picture_head, fit_text_head(texts.clip, texts.scores), bridge).save(out)
    messages.print(f"Wrote {out}.")


@evaluate.command("profiler")
def evaluate_profiler(
    folder: Destinations, wikivoyage: Wikivoyage = None, encoder: Encoder = None, as_json: AsJson = False
) -> None:
    """Cross-validate the picture head by destination, and try it on a scenes.csv beside the folder."""
    from ..common.factors import FACTORS, TITLES
    from ..profiler.examples import concept_bank
    from ..profiler.fitting import SHUFFLES, held_out_heads, mean_guess_error, picture_accuracy, text_accuracy
    from ..profiler.picture_checks import margin_coverage

    _, clip = _encoder(encoder)
    albums, scores = _albums(folder, clip)
    texts = _texts(clip, _sentence_encoder(), wikivoyage) if wikivoyage else None
    with messages.status("Cross-validating"):
        bank = concept_bank(clip)
        heads = held_out_heads(albums, scores, bank)
        measured = picture_accuracy(albums, scores, bank)
        coverage = {count: margin_coverage(albums, scores, bank, heads, count) for count in (3, 7)}
        scenes = _scene_figures(_destinations(folder).with_name("scenes.csv"), clip, albums, scores, bank)
        text = text_accuracy(texts.clip, texts.scores) if texts else None
    figures = {"mae": measured.mae, "spearman": measured.spearman, "bias": measured.bias}
    baseline = mean_guess_error(scores)
    if as_json:
        print_json(
            {key: float(values.mean()) for key, values in figures.items()}
            | {"destinations": len(albums), "mean_guess_mae": baseline}
            | {"margin_coverage": coverage, "scenes": None}
            | {form: asdict(shares) for form, shares in scenes.items()}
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
        f"Five folds of {len(albums)} destinations, shuffled {SHUFFLES} times. "
        f"Always guessing the mean gives MAE {baseline:.3f}."
    )
    output.print(
        f"Margins hold the score {coverage[3]:.0%} of the time with 3 photos, {coverage[7]:.0%} with 7."
    )
    if scenes:
        _print_scenes(scenes)
    if text:
        output.print(
            f"Texts (model-labelled): MAE {text.mae.mean():.3f}, Spearman {text.spearman.mean():.3f}."
        )


@evaluate.command("languages")
def evaluate_languages(wikivoyage: Wikivoyage = None, as_json: AsJson = False) -> None:
    """Score translations in eight languages beside their English originals, held out of the fit."""
    from ..common.runtime import Runtime
    from ..profiler.examples import translations
    from ..profiler.heads import Heads
    from ..profiler.language_accuracy import english_accuracy, translation_accuracy
    from ..profiler.models import clip_model
    from ..profiler.profiler import Profiler

    heads = Heads.load()
    clip_model(heads.encoder).download()
    profiler, embed = Profiler(heads, Runtime.best()), _sentence_encoder()
    texts = _texts(profiler.encoder, embed, wikivoyage)
    with messages.status("Cross-validating"):
        english = english_accuracy(profiler, texts)
        languages = translation_accuracy(profiler, embed, texts, translations())
    if as_json:
        by_language = {language: asdict(figures) for language, figures in languages.items()}
        print_json({"texts": len(texts.texts), "english": asdict(english), "languages": by_language})
        return
    headings = ("MAE", "Spearman", "CLIP MAE", "CLIP Spearman", "Concept kept", "Description found")
    table = Table("Language", *headings, "Sentence found", box=None)
    for language, row in languages.items():
        fits = (row.served.mae, row.served.spearman, row.clip_alone.mae, row.clip_alone.spearman)
        shares = (row.concept_kept, row.description_found, row.sentence_found)
        table.add_row(language, *(f"{fit:.3f}" for fit in fits), *(f"{share:.0%}" for share in shares))
    output.print(table)
    output.print(
        f"Five folds of {len(texts.texts)} English texts (model-labelled): MAE {english.served.mae:.3f} "
        f"as served, {english.clip_alone.mae:.3f} by CLIP alone, {english.bridge_alone.mae:.3f} by the "
        f"bridge alone; {english.taken_for_english:.1%} are taken for English."
    )


def _encoder(name: str | None) -> tuple[str, "ClipEncoder"]:
    from ..common.runtime import Runtime
    from ..profiler.encoder import ClipEncoder
    from ..profiler.models import DEFAULT_ENCODER, clip_model

    source = clip_model(name or DEFAULT_ENCODER)
    source.download()
    return source.name, ClipEncoder(source, Runtime.best())


def _destinations(folder: Path) -> Path:
    folder = folder.absolute()
    nested = (folder / "destinations", folder / "photos" / "destinations")
    return next((path for path in nested if path.is_dir()), folder)


def _scene_figures(
    table: Path, clip: "ClipEncoder", albums: list["Matrix"], scores: "Matrix", bank: "ConceptBank"
) -> dict[str, "SceneFigures"]:
    from ..profiler.examples import encode_files, scenes
    from ..profiler.picture_checks import scene_figures

    if not table.is_file() or not (rows := scenes(table)):
        return {}
    vectors = encode_files(clip, [table.parent / row["file"] for row in rows])
    return scene_figures(rows, vectors, albums, scores, bank)


def _print_scenes(forms: dict[str, "SceneFigures"]) -> None:
    def summary(shares: dict[str, float]) -> str:
        return f"{fmean(shares.values()):.0%} (worst {min(shares.values()):.0%})" if shares else ""

    scenes = forms["scenes"]
    table = Table("Top factor is listed", "As served", "Without the rule", "Concepts alone", box=None)
    table.add_row("Groups", *(summary(form.groups) for form in forms.values()))
    table.add_row("Categories", *(summary(form.categories) for form in forms.values()))
    for source in filter(None, scenes.sources):
        table.add_row(plain(source), *(f"{form.sources[source]:.0%}" for form in forms.values()))
    output.print(table)
    for name, share in (("non-travel", scenes.mundane_flagged), ("travel", scenes.travel_flagged)):
        if share is not None:
            output.print(f"{share:.1%} of the {name} photos say little.")


def _albums(folder: Path, clip: "ClipEncoder") -> tuple[list["Matrix"], "Matrix"]:
    import numpy as np

    from ..profiler.examples import destinations

    found = destinations(_destinations(folder))
    albums = [
        place.encode(clip) for place in track(found, "Reading photos", console=messages, transient=True)
    ]
    return albums, np.array([place.scores.scores() for place in found])


def _sentence_encoder() -> "Embed":
    from ..nlp.encoders.loaded import sentence_vectors
    from ..nlp.models import SENTENCE_ENCODER

    SENTENCE_ENCODER.download()
    return sentence_vectors


def _texts(clip: "ClipEncoder", embed: "Embed", wikivoyage: Path | None) -> "LabelledTexts":
    from ..places.starter import starter_files
    from ..profiler.examples import labelled_texts

    catalogues = [("starter", path) for path in starter_files()]
    if wikivoyage:
        catalogues.append(("wikivoyage", wikivoyage))
    with messages.status("Reading texts"):
        return labelled_texts(clip, embed, catalogues)
