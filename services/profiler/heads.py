"""The seven heads: from a CLIP vector to factors and concepts."""

import hashlib
import io
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax

from ..common.arrays import Matrix, Vector, unit
from ..common.problems import Invalid
from ..common.settings import settings
from .retraining.adjustment import Adjustment
from .scored import Doubt, Sight

SHIPPED = Path(__file__).with_name("heads.npz")
CLIP_SHARPNESS = 100
"""The factor by which CLIP was trained to multiply cosines before a softmax."""
FAINTEST_TOPIC = 0.2
BRIDGED_COSINE = 0.86
"""A bridged vector lacks the detail that no concept shares, so its cosines need this to match CLIP's."""
KERNEL_SHARPNESS = 2
EDGE = 0.02
"""Factors stay off 0 and 1, so that retraining can shift their log odds."""
LEAD = 0.01
NEAR_TIE = 0.05
"""Concept scores about this close share the lead, so that no factor jumps when two change places."""


@dataclass(frozen=True)
class ConceptBank:
    """Things that a picture can show, and the factors that each stands for."""

    names: list[str]
    vectors: Matrix
    loadings: Matrix

    @cached_property
    def travel_centre(self) -> Vector:
        centre: Vector = self.vectors[self.loadings.any(axis=1)].mean(axis=0)
        return centre

    def shares(self, pictures: Matrix) -> Matrix:
        """How much each picture shows each concept; a row sums to one."""
        shares: Matrix = softmax(CLIP_SHARPNESS * pictures @ self.vectors.T, axis=1)
        return shares

    def shown(self, shares: Vector) -> list[str]:
        """Up to three concepts, the likeliest first."""
        best = np.argsort(-shares)[:3]
        return [self.names[index] for index in best if shares[index] >= shares[best[0]] / 3]

    def says_little(self, shares: Matrix) -> NDArray[np.bool]:
        """Which pictures mostly show concepts that stand for no factor."""
        return shares @ self.loadings.any(axis=1) < 0.5

    def sights(self, shares: Vector) -> list[Sight]:
        """The eight travel concepts that a picture shows most."""
        travel = shares * self.loadings.any(axis=1)
        return [
            Sight(concept=self.names[at], share=travel[at], loadings=self.loadings[at].tolist())
            for at in np.argsort(-travel)[:8]
        ]


@dataclass(frozen=True)
class PictureHead:
    """The concepts' factors, corrected by what was learnt from scored destinations.

    Destination photos hold no wine, clubs or sport, so the correction fades for a picture whose
    concepts were rare among them.
    """

    weights: Matrix
    bias: Vector
    familiarity: Vector
    album_variance: Vector
    picture_variance: Vector

    @property
    def doubt(self) -> Doubt:
        return Doubt(of_album=self.album_variance.tolist(), of_picture=self.picture_variance.tolist())

    def factors(self, pictures: Matrix, bank: ConceptBank) -> Matrix:
        return self.corrected(pictures, bank.shares(pictures), bank)

    def shifted(self, pictures: Matrix, shares: Matrix, guess: Matrix) -> Matrix:
        correction = (shares @ self.familiarity)[:, None] * (pictures @ self.weights + self.bias)
        factors: Matrix = np.clip(guess + correction, EDGE, 1 - EDGE)
        return factors

    def corrected(self, pictures: Matrix, shares: Matrix, bank: ConceptBank) -> Matrix:
        """The concepts' first factor stays first: a town has some sport, but its garden is not about it."""
        guess = shares @ bank.loadings
        factors = self.shifted(pictures, shares, guess)
        leads = np.exp((guess - guess.max(axis=1, keepdims=True)) / NEAR_TIE)
        led: Matrix = factors + leads * (factors.max(axis=1, keepdims=True) + LEAD - factors)
        return led


@dataclass(frozen=True)
class LogOddsHead:
    """The picture head in files from before margins: it corrects log odds, and knows nothing of its error."""

    weights: Matrix
    bias: Vector
    familiarity: Vector
    doubt = None

    def factors(self, pictures: Matrix, bank: ConceptBank) -> Matrix:
        shares = bank.shares(pictures)
        correction = (shares @ self.familiarity)[:, None] * (pictures @ self.weights + self.bias)
        factors: Matrix = expit(logit(0.05 + 0.9 * shares @ bank.loadings) + correction)
        return factors


@dataclass(frozen=True)
class TextHead:
    """A network with one hidden layer."""

    centre: Vector
    hidden_weights: Matrix
    hidden_bias: Vector
    weights: Matrix
    bias: Vector

    def factors(self, texts: Matrix) -> Matrix:
        hidden = np.maximum((texts - self.centre) @ self.hidden_weights + self.hidden_bias, 0)
        factors: Matrix = np.clip(hidden @ self.weights + self.bias, 0, 1)
        return factors

    def concepts(self, texts: Matrix, bank: ConceptBank, scale: Matrix | float = 1) -> list[dict[str, float]]:
        """Up to eight concepts that each text is about, with their cosines.

        CLIP's texts all point much the same way, so each side's mean is taken off first.
        """
        cosines = unit(texts - self.centre) @ unit(bank.vectors - bank.travel_centre).T
        cosines *= scale * bank.loadings.any(axis=1)
        return [
            {
                bank.names[at]: round(float(row[at]), 2)
                for at in np.argsort(-row)[:8]
                if row[at] >= FAINTEST_TOPIC
            }
            for row in cosines
        ]


def kernel(meanings: Matrix, anchors: Matrix) -> Matrix:
    """The Gaussian kernel between unit vectors."""
    closeness: Matrix = np.exp(KERNEL_SHARPNESS * (meanings @ anchors.T - 1))
    return closeness


@dataclass(frozen=True)
class Bridge:
    """From a text's multilingual vector to the one that CLIP would give its English, by kernel ridge."""

    meaning_model: str
    anchors: Matrix
    weights: Matrix
    centre: Vector

    @cached_property
    def _widened(self) -> tuple[Matrix, Matrix]:
        # They are stored as half floats, which NumPy multiplies slowly.
        return self.anchors.astype(np.float32), self.weights.astype(np.float32)

    def cross(self, meanings: Matrix) -> Matrix:
        anchors, weights = self._widened
        return self.centre + kernel(meanings, anchors) @ weights


_PARTS: dict[str, Any] = {"bank": ConceptBank, "picture": PictureHead, "text": TextHead, "bridge": Bridge}


@dataclass(frozen=True)
class Heads:
    encoder: str
    bank: ConceptBank
    picture: PictureHead | LogOddsHead
    text: TextHead
    bridge: Bridge
    version: str = ""
    adjustment: Adjustment | None = None
    name: str = ""
    """Its id, if it comes from the register of models."""

    @property
    def model(self) -> str:
        return self.name or f"{self.encoder}+heads-{self.version}"

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"encoder": self.encoder}
        for part in _PARTS:
            for field in fields(getattr(self, part)):
                value = np.asarray(getattr(getattr(self, part), field.name))
                arrays[f"{part}.{field.name}"] = (
                    value.astype(np.float32) if value.dtype == np.float64 else value
                )
        if self.adjustment:
            arrays |= {f"adjustment.{name}": array for name, array in vars(self.adjustment).items()}
        arrays["bank.vectors"] = arrays["bank.vectors"].astype(np.float16)
        with path.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        path = path or settings().profiler_heads or SHIPPED
        try:
            content = path.read_bytes()
            arrays = dict(np.load(io.BytesIO(content)))
            arrays |= {name: array.tolist() for name, array in arrays.items() if array.dtype.kind == "U"}
            arrays["bank.vectors"] = arrays["bank.vectors"].astype(np.float32)
            kinds = _PARTS if "picture.album_variance" in arrays else _PARTS | {"picture": LogOddsHead}
            parts: dict[str, Any] = {
                part: kind(*(arrays[f"{part}.{field.name}"] for field in fields(kind)))
                for part, kind in kinds.items()
            }
            if "adjustment.anchors" in arrays:
                parts["adjustment"] = Adjustment(arrays["adjustment.anchors"], arrays["adjustment.weights"])
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise Invalid(f"{path} is not a file written by `roamkin train profiler` ({error}).") from error
        return cls(arrays["encoder"], **parts, version=hashlib.sha256(content).hexdigest()[:8])
