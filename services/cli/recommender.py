"""`roamkin evaluate places` and `roamkin train places`."""

from typing import Annotated, Any

from typer import Option
lazy from rich.table import Table

from .client import Client
from .models import print_contest
from .terminal import AsJson, output, print_json

Sources = Annotated[list[str] | None, Option("--source", help="Only this source's places; repeat it.")]
Users = Annotated[int, Option(help="How many users to sample.")]

_HEADINGS = {
    "mae": "MAE",
    "rmse": "RMSE",
    "ndcg": "NDCG@10",
    "recall": "Recall@10",
    "hit_rate": "Top four",
    "low": "95% from",
    "high": "to",
}


def _run(path: str, label: str, source: list[str] | None, users: int) -> dict[str, Any]:
    client = Client.find()
    return client.follow(client.call("POST", path, json={"source": source or [], "users": users}), label)


def _show(title: str, rows: list[dict[str, Any]]) -> None:
    keys = [key for key in ("method", "neighbors", *_HEADINGS, "coverage") if key in rows[0]]
    table = Table(*(_HEADINGS.get(key, key.capitalize()) for key in keys), box=None)
    for row in rows:
        table.add_row(*(f"{row[key]:.3f}" if isinstance(row[key], float) else str(row[key]) for key in keys))
    output.print(title, table, "")


def evaluate_places(source: Sources = None, users: Users = 1000, as_json: AsJson = False) -> None:
    """Measure the running recommender on its own pairs and ratings, with some held back."""
    result = _run("/evaluations/places", "Evaluating", source, users)
    if as_json:
        print_json(result)
        return
    if pairs := result["pairs"]:
        _show(f"Five folds of {pairs['held_out']:,} pairs, predicted from neighbours", pairs["neighbors"])
        _show("The same pairs, as suggested to their own user", pairs["suggestions"])
    if ratings := result["ratings"]:
        _show(f"One rating of each of {ratings['held_out']:,} users", ratings["methods"])


def train_places(source: Sources = None, users: Users = 1500, as_json: AsJson = False) -> None:
    """Refit the recommender's weights on its own ratings. They serve only if they do better."""
    result = _run("/refits/places", "Refitting", source, users)
    if as_json:
        print_json(result)
        return
    print_contest(result)
