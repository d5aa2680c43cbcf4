"""The job that fits a sentiment model to the operator's starred reviews."""

import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from safetensors.torch import save
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from ...common.arrays import Matrix
from ...common.callers import SERVICE
from ...common.job_runner import Run
from ...common.problems import Invalid
from ...common.progress import JobProgress
from ...common.runtime import Runtime
from ...common.versions import Contest, VersionRow, find_version, offer
from ..encoders.backbone import Backbone
from ..encoders.choice import review_encoder, title
from ..encoders.sources import folder_of
from ..languages import language_of
from ..reviews.vectors import stored_embedding
from ..sentences import sentences
from ..tables import ReviewRow
from .fitting import Example, fit, learned
from .metrics import Calibration, macro_f1
from .network import Network
from .one_layer import fit_one_layer
from .options import Training
from .scale import LABELS, class_of
from .trained import WEIGHTS, Trained, score, served

FEWEST = {"fit": 10, "calibrate": 1, "contest": 3}
"""Reviews of each class, in each part."""
FEWEST_IN_A_LANGUAGE = 50
BATCH = 64


def train_sentiment(run: Run) -> dict[str, Any]:
    db, options = run.db, Training(**run.job.options)
    newest = db.scalar(select(func.max(ReviewRow.number))) or 0
    start = run.job.checkpoint or {"encoder": review_encoder(db).id, "newest": newest}
    run.job.checkpoint = start
    encoder = find_version(db, start["encoder"])
    parts = _parts(db, options, start["newest"])
    spoken = Counter(language_of(review.words) for review in parts["fit"])
    if not (
        languages := sorted(name for name, count in spoken.items() if name and count >= FEWEST_IN_A_LANGUAGE)
    ):
        raise Invalid(
            f"Training needs {FEWEST_IN_A_LANGUAGE} or more starred reviews to fit on in one language."
        )

    weights = (_one_layer if options.method == "paper" else _fine_tuned)(run, encoder, parts["fit"], options)
    details: dict[str, Any] = {
        "method": options.method,
        "base": encoder.id,
        "encoder": title(encoder),
        "languages": languages,
        "reviews": len(parts["fit"]),
    }
    new, current = Trained("new", details, weights), served()

    def logits(batch: Sequence[ReviewRow]) -> Matrix:
        return new.logits([review.words for review in batch], stored_embedding(db, batch))

    def f1(model: Trained | None, start: float) -> float:
        def scores(batch: Sequence[ReviewRow]) -> Matrix:
            return score([review.words for review in batch], model, stored_embedding(db, batch)).scores

        return macro_f1(
            _classes(parts["contest"]), _stage(run, parts["contest"], scores, start, start + 0.07)
        )

    new.calibration = Calibration.fit(
        _classes(parts["calibrate"]), _stage(run, parts["calibrate"], logits, 0.8, 0.85)
    )
    details["calibration"] = [new.calibration.weights.tolist(), new.calibration.offsets.tolist()]
    contest = Contest(
        metric="macro-F1", held_out=len(parts["contest"]), new=f1(new, 0.85), current=f1(current, 0.92)
    )
    return offer(db, "sentiment", details, {WEIGHTS: save(weights)}, contest)


def _parts(db: Session, options: Training, newest: int) -> dict[str, list[ReviewRow]]:
    """Split by a hash of the text, so that no model of any day has been fitted on a held-out review."""
    starred = select(ReviewRow).where(
        ReviewRow.stars >= 1, ReviewRow.number <= newest, *options.conditions(SERVICE)
    )
    parts: dict[str, list[ReviewRow]] = {name: [] for name in FEWEST}
    for review in db.scalars(starred.order_by(func.md5(ReviewRow.id)).limit(options.limit)):
        lot = zlib.crc32(review.text.encode()) % 10
        parts["contest" if lot < 2 else "calibrate" if lot == 2 else "fit"].append(review)
    counts = {name: np.bincount(_classes(part), minlength=3) for name, part in parts.items()}
    if any(counts[name].min() < fewest for name, fewest in FEWEST.items()):
        found = ", ".join(
            f"{count:,} {label}"
            for count, label in zip(sum(counts.values(), np.zeros(3, int)), LABELS, strict=True)
        )
        raise Invalid(
            f"There are too few starred reviews to train on and hold some out: {found}. "
            "Import more, with different texts; 50 of each class are nearly always enough."
        )
    return parts


def _classes(reviews: Sequence[ReviewRow]) -> list[int]:
    return [class_of(review.stars or 0) for review in reviews]


def _stage(
    run: Run,
    reviews: Sequence[ReviewRow],
    work: Callable[[Sequence[ReviewRow]], Matrix],
    start: float,
    end: float,
) -> Matrix:
    rows = []
    for first in range(0, len(reviews), BATCH):
        rows.append(work(reviews[first : first + BATCH]))
        run.report(start + (end - start) * first / len(reviews))
    return np.concatenate(rows)


def _one_layer(
    run: Run, encoder: VersionRow, reviews: list[ReviewRow], _: Training
) -> dict[str, torch.Tensor]:
    def vectors(batch: Sequence[ReviewRow]) -> Matrix:
        return stored_embedding(run.db, batch)(encoder.id, [review.words for review in batch])

    layer = fit_one_layer(_stage(run, reviews, vectors, 0, 0.75), _classes(reviews))
    return {name: torch.tensor(array).contiguous() for name, array in vars(layer).items()}


def _fine_tuned(
    run: Run, encoder: VersionRow, reviews: list[ReviewRow], options: Training
) -> dict[str, torch.Tensor]:
    torch.manual_seed(0)
    network = Network(Backbone(folder_of(encoder)))
    for table in network.modules():
        if isinstance(table, torch.nn.Embedding):
            table.requires_grad_(
                False
            )  # Most of their rows occur in no review, and they would fill each snapshot.
    stars = {0: (1, 2), 1: (3,), 2: (4, 5)}
    examples = [
        Example(sentences(review.words), stars[label])
        for review, label in zip(reviews, _classes(reviews), strict=True)
    ]
    fit(network, examples * options.epochs, options.learning_rate, Runtime.best(), JobProgress(run, 0, 0.8))
    return learned(network)
