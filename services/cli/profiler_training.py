"""`roamkin train profiler`, which runs the models in this process and needs no server."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .terminal import messages
lazy from ..profiler.examples import concept_bank
lazy from ..profiler.fitting import fit_bridge, fit_picture_head, fit_text_head
lazy from ..profiler.heads import Heads
lazy from .profiler_material import clip_encoder, scored_albums, scored_texts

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


def train_profiler(
    folder: Destinations,
    out: Annotated[Path, Option(dir_okay=False, help="Where to write the heads.")],
    wikivoyage: Wikivoyage = None,
    encoder: Encoder = None,
) -> None:
    """Fit the picture and text heads. Serve them by setting ROAMKIN_PROFILER_HEADS."""
    name, clip = clip_encoder(encoder)
    bank = concept_bank(clip)
    picture_head = fit_picture_head(*scored_albums(folder, clip), bank)
    texts = scored_texts(clip, wikivoyage)
    bridge = fit_bridge(texts.meanings, texts.meaning_model, texts.clip)
    Heads(name, bank, picture_head, fit_text_head(texts.clip, texts.scores), bridge).save(out)
    messages.print(f"Wrote {out}.")
