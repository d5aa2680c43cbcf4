"""The `roamkin` command. Each subcommand imports heavy libraries only when it runs."""

import sys
from importlib.util import find_spec

from typer import Typer

from ..common.problems import Problem
from . import (
    backup,
    calibration,
    catalogue,
    cluster_study,
    crawl,
    doctor,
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
    profiler_evaluation,
    profiler_training,
    recommender,
    reviews,
    sentiment,
    study,
    topics,
    up,
)
from .terminal import messages, plain

app = Typer(
    help="A travel recommender that needs no history.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_STARTING, _ASKING, _DATA, _MODELS = "Running it", "Asking it", "Data", "Models and studies"

for command in (up.up, doctor.doctor, backup.backup, backup.restore):
    app.command(rich_help_panel=_STARTING)(command)
app.add_typer(keys.keys, name="keys", rich_help_panel=_STARTING)
app.add_typer(members.members, name="members", rich_help_panel=_STARTING)
app.add_typer(jobs.jobs, name="jobs", rich_help_panel=_STARTING)

for question in (profile.profile, sentiment.sentiment, topics.topics, topics.synonyms):
    app.command(rich_help_panel=_ASKING)(question)
app.add_typer(reviews.reviews, name="reviews", rich_help_panel=_ASKING)

for part in (up.prepare, up.serve, up.work):
    app.command(rich_help_panel="Running one part")(part)

importing.imports.command("pictures")(pictures.import_pictures)
app.add_typer(importing.imports, name="import", rich_help_panel=_DATA)
app.add_typer(crawl.crawl, name="crawl", rich_help_panel=_DATA)
app.add_typer(catalogue.exports, name="export", rich_help_panel=_DATA)
app.add_typer(catalogue.places, name="places", rich_help_panel=_DATA)
app.add_typer(catalogue.sources, name="sources", rich_help_panel=_DATA)

train = Typer(help="Fit a model.", no_args_is_help=True)
train.command("places")(recommender.train_places)
train.command("calibration")(calibration.train_calibration)
train.command("pictures")(pictures.train_pictures)
train.command("sentiment")(sentiment.train_sentiment)
train.command("encoder")(pretraining.train_encoder)
train.command("profiler")(profiler_training.train_profiler)
train.command("shipped-sentiment")(sentiment.train_shipped)
evaluate = Typer(help="Measure a model on data that it was not fitted on.", no_args_is_help=True)
evaluate.command("places")(recommender.evaluate_places)
evaluate.command("profiler")(profiler_evaluation.evaluate_profiler)
evaluate.command("languages")(profiler_evaluation.evaluate_languages)
evaluate.command("nlp")(nlp_report.evaluate_nlp)
study.study.add_typer(cluster_study.clusters, name="clusters")
app.add_typer(train, name="train", rich_help_panel=_MODELS)
app.add_typer(evaluate, name="evaluate", rich_help_panel=_MODELS)
app.add_typer(models.models, name="models", rich_help_panel=_MODELS)
app.add_typer(encoder.encoder, name="encoder", rich_help_panel=_MODELS)
app.add_typer(study.study, name="study", rich_help_panel=_MODELS)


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
