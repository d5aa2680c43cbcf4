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


def encode_texts(texts: list[str], lane: Lane) -> list[Encoding]:
    packed = Call("nlp.embed", texts, lane=lane).result()
    scored = Call("profiler.score_texts", texts, packed, lane=lane).result()
    meanings = Encoded.unpack(packed)
    return [
        Encoding(meaning, meanings.model, factors, concepts, scored["model"])
        for meaning, factors, concepts in zip(
            meanings.rows, scored["factors"], scored["concepts"], strict=True
        )
    ]
