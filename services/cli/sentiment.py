"""`roamkin sentiment`, and the commands that train sentiment models."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option
lazy from rich.progress import Progress
lazy from rich.table import Table

from .client import Client
from .models import print_contest
from .options import chosen
from .terminal import AsJson, messages, output, plain, print_json
lazy from ..nlp.sentiment.recipe import refit


def sentiment(
    texts: Annotated[list[str], Argument(help="One or more texts.")], as_json: AsJson = False
) -> None:
    """Say whether texts are negative, neutral or positive."""
    found = Client.find().call("POST", "/text/sentiment", json={"texts": texts})
    if as_json:
        print_json(found)
        return
    table = Table("Sentiment", "Negative", "Neutral", "Positive", "Text", box=None)
    for text, item in zip(texts, found["items"], strict=True):
        table.add_row(
            item["label"], *(f"{chance:.0%}" for chance in item["scores"].values()), plain(text[:200])
        )
    output.print(table)


def train_sentiment(
    method: Annotated[
        Literal["paper", "finetune"],
        Option(help="One layer on the frozen review encoder, or all of its layers fine-tuned."),
    ] = "paper",
    source: Annotated[list[str] | None, Option(help="Only this source's reviews; repeat it.")] = None,
    limit: Annotated[int | None, Option(help="The most starred reviews to draw.")] = None,
    epochs: Annotated[int | None, Option(help="For finetune.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fit a model to your starred reviews. It serves only if it beats the current one."""
    options = {"method": method, "source": source, "limit": limit, "epochs": epochs}
    client = Client.find()
    job = client.call("POST", "/text/sentiment/trainings", json=chosen(options))
    (print_json if as_json else print_contest)(client.follow(job, "Training"))


def train_shipped(
    folder: Annotated[
        Path, Argument(exists=True, file_okay=False, help="The public corpora that the model card names.")
    ],
    out: Annotated[Path, Option(file_okay=False, help="Where to write the two files.")],
) -> None:
    """Refit the sentiment and aspect model that Roamkin ships. It needs no server, and resumes if stopped."""
    with Progress(console=messages) as bar:
        task = bar.add_task("Training", total=1)
        refit(folder, out, lambda share: bar.update(task, completed=share))
    messages.print(f"Wrote {out}.")
