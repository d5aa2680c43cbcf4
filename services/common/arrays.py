"""Arrays of numbers, and the form in which a task returns them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.floating[Any]]
Matrix = NDArray[np.floating[Any]]


def unit(vectors: Matrix) -> Matrix:
    """Each row scaled to length one; a row of zeros stays as it is."""
    scaled: Matrix = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


@dataclass(frozen=True)
class Encoded:
    """One row for each input, with the name of the model that made them."""

    rows: Matrix
    model: str

    def pack(self) -> dict[str, Any]:
        return {"rows": self.rows.astype("<f4").tobytes(), "width": self.rows.shape[1], "model": self.model}

    @classmethod
    def unpack(cls, packed: dict[str, Any]) -> Self:
        return cls(np.frombuffer(packed["rows"], "<f4").reshape(-1, packed["width"]), packed["model"])
