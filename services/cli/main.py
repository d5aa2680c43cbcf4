"""The `roamkin` command. Each subcommand imports heavy libraries only when it runs."""

import sys
from importlib.util import find_spec

from typer import Typer

from ..common.problems import Problem
from . import (
    calibration,
    catalogue,
    cluster_study,
    crawl,
    encoder,
    importing,
    jobs,
    keys,
    members,
    models,
    nlp_report,
    pictures,
    pretraining,
    profile,
    recommender,
    reviews,
    sentiment,
    study,
    topics,
    training,
    up,
)
from .terminal import messages, plain

app = Typer(
    help="A travel recommender that needs no history.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(up.up)
for part in (up.prepare, up.serve, up.work):
    app.command(rich_help_panel="Running one part")(part)
app.command()(profile.profile)
app.command()(topics.topics)
app.command()(topics.synonyms)
app.add_typer(importing.imports, name="import")
app.add_typer(catalogue.exports, name="export")
app.add_typer(catalogue.places, name="places")
app.add_typer(catalogue.sources, name="sources")
app.add_typer(crawl.crawl, name="crawl")
app.add_typer(keys.keys, name="keys")
app.add_typer(members.members, name="members")
app.add_typer(reviews.reviews, name="reviews")
app.command()(sentiment.sentiment)
app.add_typer(encoder.encoder, name="encoder")
app.add_typer(jobs.jobs, name="jobs")
app.add_typer(models.models, name="models")
study.study.add_typer(cluster_study.clusters, name="clusters")
app.add_typer(study.study, name="study")
training.train.command("calibration")(calibration.train_calibration)
importing.imports.command("pictures")(pictures.import_pictures)
training.train.command("pictures")(pictures.train_pictures)
training.train.command("places")(recommender.train_places)
training.train.command("encoder")(pretraining.train_encoder)
training.evaluate.command("nlp")(nlp_report.evaluate_nlp)
training.train.command("sentiment")(sentiment.train_sentiment)
training.train.command("shipped-sentiment")(sentiment.train_shipped)
training.evaluate.command("places")(recommender.evaluate_places)
app.add_typer(training.train, name="train")
app.add_typer(training.evaluate, name="evaluate")


def main() -> None:
    try:
        app(prog_name="roamkin")
    except (Problem, OSError) as error:
        messages.print(plain(error))
        sys.exit(1)
    except ModuleNotFoundError as error:
        if all(map(find_spec, ("torch", "open_clip", "rattler", "psutil"))):
            raise
        messages.print(
            f'This command needs {error.name}: install Roamkin with its "all" extra, as roamkin[all].'
        )
        sys.exit(1)
