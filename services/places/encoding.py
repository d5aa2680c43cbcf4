"""What the nlp and profiler workers make of some words."""

from dataclasses import dataclass

from ..common.arrays import Encoded, Vector
from ..common.broker import Call, Lane


@dataclass(frozen=True)
class Encoding:
    meaning: Vector
    meaning_model: str
    factors: list[float]
    concepts: dict[str, float]
    factors_model: str
    text_model: str


@dataclass(frozen=True)
class ModelNames:
    meaning_model: str
    model: str
    text_model: str


def model_names(lane: Lane = "batch", patience: float | None = None) -> ModelNames:
    """Those that the lane's workers would put on an encoding now."""
    meaning_model = Call("nlp.embed", [""], patience=patience).result()["model"]
    return ModelNames(meaning_model, **Call("profiler.model_names", lane=lane, patience=patience).result())


def encode_texts(texts: list[str], lane: Lane) -> list[Encoding]:
    return score_texts(texts, Encoded.unpack(Call("nlp.embed", texts, lane=lane).result()), lane)


def score_texts(texts: list[str], meanings: Encoded, lane: Lane) -> list[Encoding]:
    scored = Call("profiler.score_texts", texts, meanings.pack(), lane=lane).result()
    return [
        Encoding(meaning, meanings.model, factors, concepts, scored["model"], scored["text_model"])
        for meaning, factors, concepts in zip(
            meanings.rows, scored["factors"], scored["concepts"], strict=True
        )
    ]
