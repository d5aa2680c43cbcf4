"""Holding pictures out, so that a new model is measured on nothing that it has seen, or nearly seen."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...common.arrays import Matrix, unit
from ...common.problems import Invalid
from .labels import Labelled

NEAR_DUPLICATE = 0.93
"""The cosine above which two pictures may be one photo cropped or mirrored, or two frames of a burst."""
FEWEST_GROUPS, FEWEST_HELD_OUT, HELD_OUT_SHARE = 16, 8, 0.25

Groups = NDArray[np.intp]


def _linked(keys: Sequence[str]) -> coo_array:
    """Links each picture to the first one with its key. An empty key links nothing."""
    first: dict[str, int] = {}
    ends = [first.setdefault(key, at) if key else at for at, key in enumerate(keys)]
    return coo_array((np.ones(len(keys)), (range(len(keys)), ends)), shape=(len(keys), len(keys)))


def _near_duplicates(vectors: Matrix) -> Groups:
    """A few rows at a time, since frames of a video would link every picture to every other."""
    count, groups = len(vectors), np.arange(len(vectors))
    for start in range(0, count, 256):
        ones, others = np.nonzero(vectors[start : start + 256] @ vectors.T >= NEAR_DUPLICATE)
        graph = coo_array((np.ones(len(ones)), (groups[ones + start], groups[others])), shape=(count, count))
        groups = connected_components(graph, directed=False)[1][groups]
    return groups


def grouped(pictures: Sequence[Labelled], vectors: Matrix) -> Groups:
    """A number for each picture, shared by those that belong together.

    A folder is taken for one trip or destination, unless that would leave too few groups to split.
    """
    links = _linked(list(map(str, _near_duplicates(unit(vectors)))))
    links += _linked([one.example for one in pictures]) + _linked([one.group for one in pictures])
    for graph in (links + _linked([one.folder for one in pictures]), links):
        count, groups = connected_components(graph, directed=False)
        if count >= FEWEST_GROUPS:
            return np.asarray(groups, np.intp)
    raise Invalid(
        f"Training needs {FEWEST_GROUPS} or more unrelated pictures, so that some can be held out. These "
        f"{len(pictures)} count as {count}, since near-duplicates and the pictures of one group count as one."
    )


def held_out(pictures: Sequence[Labelled], groups: Groups) -> NDArray[np.bool_]:
    """A quarter of the groups, evenly from each kind of label. The same files give the same split."""
    kinds: defaultdict[int, list[tuple[bytes, int]]] = defaultdict(list)
    for group, first in zip(*np.unique(groups, return_index=True), strict=True):
        picture, lows = pictures[first], [low for low, _ in pictures[first].ranges]
        lot = hashlib.sha256("/".join(picture.name.split("/")[-2:]).encode()).digest()
        kinds[int(np.argmax(lows)) if max(lows) > 0.5 else -1].append((lot, int(group)))
    queue = sorted(
        ((at + 0.5) / len(kind), lot, group)
        for kind in kinds.values()
        for at, (lot, group) in enumerate(sorted(kind))
    )
    count = max(FEWEST_HELD_OUT, round(HELD_OUT_SHARE * len(queue)))
    return np.isin(groups, [group for *_, group in queue[:count]])
