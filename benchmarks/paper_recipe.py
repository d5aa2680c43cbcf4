"""The paper's seven fine-tuned ResNet-50s beside Roamkin's heads, trained and scored on one split.

    python benchmarks/paper_recipe.py PHOTOS WORK

PHOTOS holds destinations.csv, scenes.csv and their pictures. WORK keeps the classifiers and a snapshot,
so an interrupted run goes on and a finished one only scores. Times are CPU seconds on one thread.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from photo_split import Photo, albums, clip_encoder, clip_vectors, split
from roamkin.common.factors import FACTORS
from roamkin.common.runtime import Runtime
from roamkin.profiler.examples import concept_bank
from roamkin.profiler.fitting import Accuracy, fit_picture_head
from roamkin.profiler.paper.classifiers import RESNET, TRUNK, Classifiers, file_name
from roamkin.profiler.paper.recipe import Recipe
from roamkin.profiler.retraining.learning import fit_adjustment
from roamkin.profiler.retraining.split import grouped
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

SNAPSHOT_SECONDS = 60


class FolderProgress:
    """Keeps snapshots and finished files in a folder, with the CPU time that went into them."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._clock, self._snapshot = folder, folder / "seconds", folder / "snapshot"
        self._last = time.process_time()

    def seconds(self) -> float:
        return float(self._clock.read_text()) if self._clock.exists() else 0

    def keep(self, name: str, content: bytes) -> None:
        (self.folder / "draft").write_bytes(content)
        self._snapshot.unlink(missing_ok=True)
        (self.folder / "draft").replace(self.folder / name)
        self._clock.write_text(str(self.seconds() + time.process_time() - self._last))
        self._last = time.process_time()

    def restore(self) -> bytes | None:
        return self._snapshot.read_bytes() if self._snapshot.exists() else None

    def report(self, share: float, snapshot: Callable[[], bytes]) -> None:
        if time.process_time() - self._last > SNAPSHOT_SECONDS:
            self.keep(self._snapshot.name, snapshot())


def paper(train: list[Photo], test: list[Photo], options: argparse.Namespace) -> tuple[np.ndarray, float]:
    RESNET.download()
    work, runtime = options.work, Runtime.best()
    progress = FolderProgress(work)
    recipe = Recipe(lambda at: train[at].pixels(), options.tuned_blocks, options.epochs, runtime)
    for name, positive in zip(FACTORS, np.array([photo.scores for photo in train]).T > 0.5, strict=True):
        if not (work / file_name(name)).exists():
            progress.keep(file_name(name), recipe.fine_tune(positive, ~positive, progress))
            print(f"{name}: {progress.seconds():.0f} s so far", flush=True)
    if not (work / "scores.npy").exists():
        (work / file_name(TRUNK)).write_bytes(recipe.trunk())
        classifiers = Classifiers(lambda name: (work / name).read_bytes(), options.tuned_blocks, runtime)
        np.save(work / "scores.npy", classifiers.factors(np.stack([photo.pixels() for photo in test])))
    return np.load(work / "scores.npy"), progress.seconds()


def ours(train: list[Photo], test: list[Photo], work: Path) -> dict[str, tuple[np.ndarray, float]]:
    """The shipped heads have seen every destination, so they are fitted anew on the training ones."""
    encoder = clip_encoder()
    seen, seconds = clip_vectors(train, encoder, work / "train.npz")
    unseen, _ = clip_vectors(test, encoder, work / "test.npz")
    bank, began = concept_bank(encoder), time.process_time()
    head = fit_picture_head(*albums(train, seen), bank)
    fitted, scores = time.process_time(), head.factors(unseen, bank)
    labels = [photo.label() for photo in train]
    adjustment = fit_adjustment(labels, seen, head.factors(seen, bank), grouped(labels, seen))
    return {
        "Heads": (scores, seconds + fitted - began),
        "Heads, retrained": (adjustment.applied(scores, unseen), seconds + time.process_time() - began),
    }


def report(name: str, test: list[Photo], scores: np.ndarray, seconds: float) -> None:
    rows, true = albums(test, scores)
    accuracy = Accuracy.of(np.array([album.mean(axis=0) for album in rows]), true)
    hits: dict[tuple[float, ...], list[float]] = {}
    for photo, top in zip(test, scores.argmax(axis=1), strict=True):
        if not photo.destination and any(photo.scores):
            hits.setdefault(photo.scores, []).append(photo.scores[top])
    groups = [np.mean(group) for group in hits.values()]
    print(f"\n{name}: {seconds:.0f} s to train")
    print(
        f"  {len(true)} destinations: MAE {accuracy.mae.mean():.3f}, Spearman {accuracy.spearman.mean():.3f}"
    )
    print(
        f"  {len(groups)} groups of scenes: top factor listed {np.mean(groups):.1%}, least {min(groups):.0%}"
    )
    high = np.array([photo.scores for photo in test]) > 0.5
    for factor, truth, guess in zip(FACTORS, high.T, scores.T, strict=True):
        right, area = balanced_accuracy_score(truth, guess > 0.5), roc_auc_score(truth, guess)
        print(f"  {factor:22} balanced accuracy {right:.3f}, AUC {area:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--epochs", type=float, default=3)
    parser.add_argument("--tuned-blocks", type=int, default=3)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    train, test = split(options.photos)
    print(f"{len(train):,} pictures to train on, {len(test):,} held out")
    results = {"The paper's recipe": paper(train, test, options)} | ours(train, test, options.work)
    for name, (scores, seconds) in results.items():
        report(name, test, scores, seconds)


if __name__ == "__main__":
    main()
