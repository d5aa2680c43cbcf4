"""What an upload says of each picture. A label is a range for each factor, so unknown stays unknown."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ...common.factors import FACTORS, TITLES
from ...common.problems import Invalid
from ...common.tables import Columns, Row, heading_key
from ..bundles import FILE_HEADINGS, Bundle
from ..staging import Staged

Range = tuple[float, float]
NAMED: Range = (0.75, 1)
UNNAMED: Range = (0, 0.5)
NO_TRAVEL: Range = (0, 0.25)
UNKNOWN: Range = (0, 1)
NONE = "none"
COLUMNS = Columns(
    {
        "file": (*FILE_HEADINGS, "folder"),
        "id": (),
        "group": ("destination", "album"),
        "factors": ("factor", "label", "labels"),
        **{name: (TITLES[name].replace("&", "and"),) for name in FACTORS},
    },
    required=(),
)
_BY_KEY = {heading_key(title): name for name in FACTORS for title in (name, TITLES[name].replace("&", "and"))}
_BY_KEY[NONE] = NONE
_LAYOUT = (
    f"Put them in folders named {', '.join(FACTORS)} or {NONE}, "
    "or add a CSV with a column `file` and one of scores for each factor."
)


class Labelled(Staged):
    ranges: list[Range]
    example: str
    """What the label is of: the picture itself, or the folder whose mean it scores."""
    group: str = ""
    """Pictures that must not be parted by the split."""
    folder: str = ""
    """Its folder, unless that only names a factor."""


def labelled_pictures(bundle: Bundle) -> list[Labelled]:
    found = list(_by_table(bundle) if bundle.table else _by_folder(bundle))
    bundle.require(found, _LAYOUT)
    return found


def classes(pictures: Sequence[Labelled]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which pictures count for each factor, and which against it. Where it is unknown they do neither."""
    ranges = np.array([one.ranges for one in pictures])
    return ranges[..., 0] > 0.5, ranges[..., 1] <= 0.5


def require_both_classes(
    pictures: Sequence[Labelled], whose: str = "The"
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    positives, negatives = classes(pictures)
    if lacking := [
        name for at, name in enumerate(FACTORS) if not (positives[:, at].any() and negatives[:, at].any())
    ]:
        raise Invalid(
            f"{whose} pictures must include some that score above 0.5 and some that do not, for each of the "
            f"paper's seven classifiers. Add more for {', '.join(lacking)}."
        )
    return positives, negatives


def _ranges(factors: Collection[str]) -> list[Range]:
    if not set(factors) - {NONE}:
        return [NO_TRAVEL] * len(FACTORS)
    return [NAMED if name in factors else UNNAMED for name in FACTORS]


def _by_folder(bundle: Bundle) -> Iterator[Labelled]:
    """A file that lies in several factors' folders is one picture with all those factors."""
    copies: defaultdict[bytes, list[tuple[str, str, str]]] = defaultdict(list)
    for name, content in bundle.pictures.items():
        folders = name.split("/")[:-1]
        if depths := [at for at, folder in enumerate(folders) if heading_key(folder) in _BY_KEY]:
            below = "/".join(folders[depths[-1] + 1 :])
            copies[content].append((name, _BY_KEY[heading_key(folders[depths[-1]])], below))
        else:
            bundle.reject(name, "it is not in a factor's folder")
    for same in copies.values():
        name, _, folder = same[0]
        yield Labelled(name=name, example=name, folder=folder, ranges=_ranges([copy[1] for copy in same]))


def _by_table(bundle: Bundle) -> Iterator[Labelled]:
    table, rows = bundle.table[0] if bundle.table else "", list(bundle.listed(COLUMNS))
    by_name = not any(name in row.fields for row, _ in rows for name in FACTORS)
    if by_name and not any("factors" in row.fields for row, _ in rows):
        for row, _ in rows:
            bundle.reject(table, "it has no scores", row.line)
        return
    named: defaultdict[str, set[str]] = defaultdict(set)
    labels: dict[str, tuple[list[str], list[Range], str]] = {}
    for row, names in rows:
        example = posixpath.commonpath(names)
        try:
            if by_name:
                named[example].update(_named_in(row))
            elif example in labels:
                raise ValueError(f"an earlier row already scores {example}")
            ranges = _ranges(named[example]) if by_name else _scored_in(row)
            labels[example] = names, ranges, row.fields.get("group", "")
        except ValueError as error:
            bundle.reject(table, str(error), row.line)
    for example, (names, ranges, group) in labels.items():
        for name in names:
            yield Labelled(
                name=name, ranges=ranges, example=example, group=group, folder=posixpath.dirname(name)
            )


def _named_in(row: Row) -> list[str]:
    cell = row.fields.get("factors", "")
    listed = [part.strip() for part in re.split(r"[,;|]", cell) if part.strip()]
    words = [word for part in listed for word in ([part] if heading_key(part) in _BY_KEY else part.split())]
    if unknown := [word for word in words if heading_key(word) not in _BY_KEY]:
        raise ValueError(f'"{unknown[0][:80]}" is not one of {", ".join(FACTORS)}')
    return [_BY_KEY[heading_key(word)] for word in words]


def _scored_in(row: Row) -> list[Range]:
    if not row.fields.keys() & set(FACTORS):
        raise ValueError("it has no scores")
    return [(_score(name, row.fields[name]),) * 2 if name in row.fields else UNKNOWN for name in FACTORS]


def _score(name: str, cell: str) -> float:
    with suppress(ValueError):
        number = float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
        if 0 <= number <= 1:
            return number
    raise ValueError(f'{name} "{cell[:40]}" is not a score from 0 to 1')
