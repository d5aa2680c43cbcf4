"""The two training jobs. Each ends by offering its model to the register."""

import tempfile
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ...common.arrays import Matrix
from ...common.factors import FACTORS
from ...common.job_runner import Paused, Run
from ...common.jobs import ensure_job
from ...common.progress import JobProgress
from ...common.stored_files import file_sizes, get_file, put_file
from ...common.versions import Contest, hold_slot, offer
from ..heads import Heads
from ..paper.classifiers import BATCH, RESNET, TRUNK, Classifiers, file_name
from ..paper.recipe import Recipe
from .labels import require_both_classes
from .learning import CONSTANT_BRIER, Targets, balanced_brier, fit_adjustment
from .lessons import Lessons, pixels_of, read_lessons
from .serving import HEADS_FILE, classifiers, profiler

EPOCHS, FEWEST_SHOWINGS = 3, 1000
READ, TUNED = 0.04, 0.95
"""The paper's progress once the pictures are read, and once the classifiers are fine-tuned."""


class HeadsContest(Contest):
    """Labels that have nothing to do with the pictures would reward any model that is merely blander."""

    by_luck: float = Field(description="What the new model's scores could reach on shuffled labels")

    def is_won(self) -> bool:
        return super().is_won() and self.new < self.by_luck


def train_heads(run: Run) -> dict[str, Any]:
    lessons = read_lessons(run, profiler(), 0.9)
    train, test = lessons.train, lessons.test
    hold_slot(run.db, "profiler")  # The model that it starts from is the one that it would replace.
    model = profiler()
    if model.heads.encoder != (run.job.checkpoint or {})["encoder"]:
        raise Paused  # A model with another encoder serves now, so the pictures must be read again.
    before, current = (np.array(model.score_vectors(part.vectors)["factors"]) for part in (train, test))
    adjustment = fit_adjustment(train.labels, train.vectors, before, train.groups)
    new, targets = adjustment.applied(current, test.vectors), Targets.of(test.labels)
    contest = HeadsContest(
        metric="RMSE",
        higher_is_better=False,
        held_out=len(test.labels),
        new=targets.error(new),
        current=targets.error(current),
        by_luck=targets.error_by_luck(new),
    )
    heads = replace(model.heads, adjustment=adjustment.after(model.heads.adjustment))
    details = {"method": "heads", "pictures": len(train.labels), "from": heads.model, "heads": heads.version}
    run.hold()
    result = offer(run.db, "profiler", details, {HEADS_FILE: _saved(heads)}, contest)
    refresh = ensure_job(run.db, "places.refresh").id if result["promoted"] else None
    return result | lessons.report | {"refresh": refresh}


def _saved(heads: Heads) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        heads.save(path := Path(folder, HEADS_FILE))
        return path.read_bytes()


def train_paper(run: Run) -> dict[str, Any]:
    RESNET.download()
    lessons, runtime = read_lessons(run, profiler(), READ), profiler().encoder.runtime
    db, job, train, test = run.db, run.job, lessons.train.labels, lessons.test.labels
    positives, negatives = require_both_classes(train, "Once a quarter are held out, the")
    blocks, epochs = (
        job.options["tuned_blocks"],
        job.options["epochs"] or max(EPOCHS, FEWEST_SHOWINGS / len(train)),
    )
    recipe = Recipe(lambda at: pixels_of(lessons.upload, train[at]), blocks, epochs, runtime)
    marks, finished = np.linspace(READ, TUNED, len(FACTORS) + 1).tolist(), file_sizes(db, job.id)
    for at, factor in enumerate(FACTORS):
        if file_name(factor) not in finished:
            tail = recipe.fine_tune(positives[:, at], negatives[:, at], JobProgress(run, *marks[at : at + 2]))
            put_file(db, job.id, file_name(factor), tail)
            put_file(db, job.id, "snapshot", b"")
            run.save(marks[at + 1], job.checkpoint or {})
    files = {name: get_file(db, job.id, name) for name in map(file_name, FACTORS)}
    files[file_name(TRUNK)] = recipe.trunk()
    del recipe
    new = balanced_brier(test, _scores(run, lessons, Classifiers(files.__getitem__, blocks, runtime)))
    served = classifiers()
    current = balanced_brier(test, _scores(run, lessons, served[1])) if served else CONSTANT_BRIER
    contest = Contest(
        metric="balanced Brier score", higher_is_better=False, held_out=len(test), new=new, current=current
    )
    details = {"method": "paper", "pictures": len(train), "tuned_blocks": blocks, "epochs": epochs}
    run.hold()
    return offer(db, "paper", details, files, contest) | lessons.report


def _scores(run: Run, lessons: Lessons, networks: Classifiers) -> Matrix:
    test, rows = lessons.test.labels, []
    for some in batched(test, BATCH):
        pixels = [pixels_of(lessons.upload, picture) for picture in some]
        rows.append(networks.factors(np.stack(pixels)))
        run.report(TUNED)
    return np.concatenate(rows)
