"""Sentence vectors in two compact forms: one to scan, and one to score with."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Matrix, Vector

_SCALE = 32767
_SLOPE = 0.9
"""The cosine for each unit of agreement, among the closer places of a real catalogue."""


def fixed_point(meanings: Matrix) -> NDArray[np.int16]:
    """As small as half floats, and five times as quick to turn back."""
    return np.asarray(np.rint(meanings.clip(-1, 1) * _SCALE), np.int16)


def floating(fixed: NDArray[np.int16]) -> Matrix:
    return np.multiply(fixed, np.float32(1 / _SCALE), dtype=np.float32)


def signs(meanings: Matrix) -> NDArray[np.uint64]:
    """A bit for each dimension, in words of 64."""
    packed = np.packbits(meanings > 0, axis=-1)
    words = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8) * 8), np.uint8)
    words[..., : packed.shape[-1]] = packed
    return words.view(np.uint64)


def rough_cosines(rows: NDArray[Any], meaning: Vector) -> Vector:
    """The more signs agree, the smaller the angle. This is off by about 0.05.

    The weaker half of the query's dimensions is left out, as their signs say little.
    """
    strong = np.abs(meaning) >= np.sort(np.abs(meaning))[len(meaning) // 2]
    differing: NDArray[Any] = np.zeros(len(rows), np.uint8 if strong.sum() < 256 else np.uint16)
    for column, word, heeded in zip(rows.T, signs(meaning), signs(strong), strict=False):
        bits = column ^ word
        bits &= heeded
        differing += np.bitwise_count(bits)
    agreement: Vector = np.multiply(differing, np.float32(-2 * _SLOPE / strong.sum()), dtype=np.float32)
    agreement += _SLOPE
    return agreement
