"""`roamkin train encoder`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option
lazy from rich.table import Table

from .client import Client, upload
from .encoder_folders import name_for_server
from .models import export_model
from .options import assignments, fields_of
from .terminal import AsJson, messages, output, plain, print_json


def train_encoder(
    corpus: Annotated[
        Path | None,
        Argument(
            exists=True, dir_okay=False, help="A table or a .txt file; without one, the stored reviews."
        ),
    ] = None,
    column: Annotated[list[str] | None, Option(help="text=HEADING names the table's text column.")] = None,
    place: Annotated[list[str] | None, Option(help="Only reviews of this place.")] = None,
    place_type: Annotated[list[str] | None, Option("--type", help="Only of places of this type.")] = None,
    country: Annotated[list[str] | None, Option(help="Only of places in this country.")] = None,
    city: Annotated[list[str] | None, Option(help="Only of places in this city.")] = None,
    source: Annotated[list[str] | None, Option(help="Only reviews from this source.")] = None,
    name: Annotated[str | None, Option(help="What the register calls the result.")] = None,
    checkpoint: Annotated[
        str | None, Option("--from", help="Go on from this BERT: a hub name, a folder or an encoder's id.")
    ] = None,
    method: Annotated[str, Option(help="paper: BERT-base, a million steps of 256.")] = "default",
    size: Annotated[str | None, Option(help="tiny (the default), mini, small, medium or base.")] = None,
    vocabulary: Annotated[int | None, Option(help="The most word pieces; 30,522 by default.")] = None,
    steps: Annotated[int | None, Option(help="10,000 by default.")] = None,
    batch: Annotated[int | None, Option(help="Pairs of passages in a step; 32 by default.")] = None,
    length: Annotated[int | None, Option(help="Tokens in a pair; 128 by default.")] = None,
    learning_rate: Annotated[float | None, Option(help="By default, what suits the size.")] = None,
    out: Annotated[Path | None, Option(file_okay=False, help="Also write the model to this folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Pretrain a BERT on your own texts, from scratch or from a checkpoint."""
    headings = assignments("--column", column)
    if headings.keys() - {"text"}:
        raise BadParameter("the only field is text.", param_hint="--column")
    client = Client.find()
    recipe = {
        "name": name,
        "checkpoint": checkpoint and name_for_server(client, checkpoint),
        "method": method,
        "size": size,
        "vocabulary": vocabulary,
        "steps": steps,
        "batch": batch,
        "length": length,
        "learning_rate": learning_rate,
        "column": headings.get("text"),
    }
    filters = {"place": place, "type": place_type, "country": country, "city": city, "source": source}
    form = fields_of(recipe | filters)
    if corpus:
        form.append(("file", upload(corpus)))
    job = client.call("POST", "/text/encoder/pretraining", fields=form)
    messages.print(f"It goes on if you leave. To stop it: roamkin jobs cancel {job['id']}")
    result = client.follow(job, "Pretraining")
    if as_json:
        print_json(result)
    else:
        _print_figures(result)
    if out:
        export_model(client, result["model"], out)


def _print_figures(result: dict[str, Any]) -> None:
    table = Table("Held out", "Masked-word loss", "Masked-word accuracy", "Next-sentence accuracy", box=None)
    for key, title in (("baseline", "By frequency alone"), ("before", "Before"), ("after", "After")):
        scores = result[key]
        shares = (f"{scores[name]:.1%}" for name in ("masked_accuracy", "next_sentence_accuracy"))
        table.add_row(title, f"{scores['masked_loss']:.3f}", *shares)
    output.print(table)
    output.print(
        f"{plain(result['name'])} has {result['parameters']:,} weights and {result['vocabulary']:,} word "
        f"pieces. It read {result['documents']:,} documents; {result['held_out']:,} were held out.\n"
        f"To use it for reviews: roamkin models serve {result['model']}"
    )
