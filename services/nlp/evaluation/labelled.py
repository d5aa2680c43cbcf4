"""Labelled texts from an operator's file, parted into those to fit on and those to test on."""

import random
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...common.problems import Invalid
from ...common.tables import Columns, Row, read_table
from ..pretraining.corpus import TEXT_HEADINGS
from ..sentiment.scale import LABELS, class_of

HEADINGS = {"text": TEXT_HEADINGS, "label": ("sentiment", "polarity"), "stars": ("rating", "score")}
TEST_SHARE = 0.25
FEWEST_TO_FIT = 3
_UNKNOWN = ("", "n/a", "na", "nan", "null")
_LABELS = dict(zip((*LABELS, "-1", "0", "1"), (0, 1, 2, 0, 1, 2), strict=True))


@dataclass(frozen=True)
class Labelled:
    name: str
    labels: list[str]
    texts: list[str]
    classes: list[int]
    """Indices into `labels`."""
    fitted: int
    """The first so many texts are for fitting, and the rest for testing."""


def read_labelled(path: Path, test: Path | None, most: int, chosen: Mapping[str, str]) -> Labelled:
    """A sample of `most` different texts, a quarter of them for testing. No text is on both sides."""
    found = _shuffled(path, chosen)
    if test:
        tested = _shuffled(test, chosen)
        known = {text.casefold() for text, _ in tested}
        fit, tested = (
            [row for row in found if row[0].casefold() not in known],
            tested[: int(most * TEST_SHARE)],
        )
    else:
        cut = int(min(most, len(found)) * TEST_SHARE)
        fit, tested = found[cut:], found[:cut]
    fit = fit[: most - len(tested)]
    present = sorted({label for _, label in fit + tested})
    if len(present) < 2:
        raise Invalid(f"{path.name} needs texts of two classes or more.")
    counts = [Counter(label for _, label in part) for part in (fit, tested)]
    if rare := [
        LABELS[label] for label in present if counts[0][label] < FEWEST_TO_FIT or not counts[1][label]
    ]:
        raise Invalid(
            f"The sample of {path.name} has too few {rare[0]} texts to fit and test on. "
            "Raise --sample, or add some."
        )
    return Labelled(
        name=f"{path.name}, tested on {test.name}" if test else path.name,
        labels=[LABELS[label] for label in present],
        texts=[text for text, _ in fit + tested],
        classes=[present.index(label) for _, label in fit + tested],
        fitted=len(fit),
    )


def _shuffled(path: Path, chosen: Mapping[str, str]) -> list[tuple[str, int]]:
    columns = Columns(HEADINGS, ["text"], {name: chosen[name] for name in HEADINGS if name in chosen})
    table = read_table(path.name, path.read_bytes(), columns)
    if not (fields := [name for name in ("label", "stars") if name in table.headings]):
        raise Invalid(f'{path.name} has no column "stars" or "label". Name one with --column stars=HEADING.')
    field = "stars" if chosen.get("stars") else fields[0]
    whole = (row for row in table.rows if not row.fault and "text" in row.fields)
    rows = [row for row in whole if row.fields.get(field, "").lower() not in _UNKNOWN]
    labels = {"0": 0, "1": 2} if {row.fields[field] for row in rows} == {"0", "1"} else _LABELS
    distinct = {
        row.fields["text"].casefold(): (
            row.fields["text"],
            _by_stars(path, row) if field == "stars" else _by_label(path, row, labels),
        )
        for row in rows
    }
    return random.Random(0).sample(sorted(distinct.values()), len(distinct))


def _by_label(path: Path, row: Row, labels: Mapping[str, int]) -> int:
    if (label := labels.get(row.fields["label"].lower())) is None:
        raise Invalid(
            f'{path.name} line {row.line}: label "{row.fields["label"][:40]}" is not negative, neutral or '
            "positive, nor -1, 0 or 1. If these are stars, pass --column stars=HEADING."
        )
    return label


def _by_stars(path: Path, row: Row) -> int:
    with suppress(ValueError):
        if 0 <= (stars := float(row.fields["stars"].replace(",", "."))) <= 5:
            return class_of(stars)
    raise Invalid(f'{path.name} line {row.line}: stars "{row.fields["stars"][:40]}" is not between 0 and 5.')
