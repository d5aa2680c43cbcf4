"""`roamkin evaluate profiler` and `languages`, which run the models in this process and need no server."""

from dataclasses import asdict
from pathlib import Path
from statistics import fmean

lazy from rich.table import Table

from ..common.factors import FACTORS, TITLES
from .profiler_training import Destinations, Encoder, Wikivoyage
from .terminal import AsJson, messages, output, plain, print_json
lazy from ..common.arrays import Matrix
lazy from ..profiler.encoder import ClipEncoder
lazy from ..profiler.examples import concept_bank, encode_files, scenes, translations
lazy from ..profiler.fitting import (
    SHUFFLES,
    held_out_heads,
    mean_guess_error,
    picture_accuracy,
    text_accuracy,
)
lazy from ..profiler.heads import ConceptBank
lazy from ..profiler.language_accuracy import english_accuracy, translation_accuracy
lazy from ..profiler.picture_checks import SceneFigures, margin_coverage, scene_figures
lazy from .profiler_material import (
    clip_encoder,
    destinations_in,
    local_profiler,
    scored_albums,
    scored_texts,
    sentence_encoder,
)


def evaluate_profiler(
    folder: Destinations, wikivoyage: Wikivoyage = None, encoder: Encoder = None, as_json: AsJson = False
) -> None:
    """Cross-validate the picture head by destination, and try it on a scenes.csv beside the folder."""
    _, clip = clip_encoder(encoder)
    albums, scores = scored_albums(folder, clip)
    texts = scored_texts(clip, wikivoyage) if wikivoyage else None
    with messages.status("Cross-validating"):
        bank = concept_bank(clip)
        heads = held_out_heads(albums, scores, bank)
        measured = picture_accuracy(albums, scores, bank)
        coverage = {count: margin_coverage(albums, scores, bank, heads, count) for count in (3, 7)}
        scenes = _scene_figures(destinations_in(folder).with_name("scenes.csv"), clip, albums, scores, bank)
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


def evaluate_languages(wikivoyage: Wikivoyage = None, as_json: AsJson = False) -> None:
    """Score translations in eight languages beside their English originals, held out of the fit."""
    profiler, embed = local_profiler(), sentence_encoder()
    texts = scored_texts(profiler.encoder, wikivoyage)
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


def _scene_figures(
    table: Path, clip: ClipEncoder, albums: list[Matrix], scores: Matrix, bank: ConceptBank
) -> dict[str, SceneFigures]:
    if not table.is_file() or not (rows := scenes(table)):
        return {}
    vectors = encode_files(clip, [table.parent / row["file"] for row in rows])
    return scene_figures(rows, vectors, albums, scores, bank)


def _print_scenes(forms: dict[str, SceneFigures]) -> None:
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
