"""How the picture head does on single photos, and whether its margins hold."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import PurePath
from typing import Self

import numpy as np

from ..common.arrays import Matrix
from ..common.factors import FACTORS
from .explanations import margins
from .fitting import fit_correction, with_shares
from .heads import ConceptBank, PictureHead


@dataclass(frozen=True)
class SceneFigures:
    groups: dict[str, float]
    """For the photos that share a list of factors, how often the top factor is on it."""
    categories: dict[str, float]
    sources: dict[str, float]
    """By the folder above a photo's own."""
    mundane_flagged: float | None
    travel_flagged: float | None

    @classmethod
    def of(cls, scenes: Sequence[Mapping[str, str]], factors: Matrix, says_little: Sequence[bool]) -> Self:
        def shares(key: Callable[[Mapping[str, str]], str]) -> dict[str, float]:
            hits = defaultdict(list)
            for scene, top in zip(scenes, factors.argmax(axis=1), strict=True):
                if scene["factors"]:
                    hits[key(scene)].append(FACTORS[top] in scene["factors"].split())
            return {name: float(np.mean(found)) for name, found in hits.items()}

        def flagged(travel: bool) -> float | None:
            flags = [says_little[at] for at, scene in enumerate(scenes) if bool(scene["factors"]) == travel]
            return float(np.mean(flags)) if flags else None

        groups, categories = shares(itemgetter("factors")), shares(itemgetter("category"))
        sources = shares(lambda scene: PurePath(scene["file"]).parent.parent.name)
        return cls(groups, categories, sources, flagged(False), flagged(True))


class _Unled(PictureHead):
    def corrected(self, pictures: Matrix, shares: Matrix, bank: ConceptBank) -> Matrix:
        return self.shifted(pictures, shares, shares @ bank.loadings)


def scene_figures(
    scenes: Sequence[Mapping[str, str]],
    vectors: Matrix,
    albums: Sequence[Matrix],
    scores: Matrix,
    bank: ConceptBank,
) -> dict[str, SceneFigures]:
    """As served; fitted and scored without the rule that keeps the first factor first; and uncorrected."""
    seen, shares = with_shares(albums, bank), bank.shares(vectors)
    forms = {
        "scenes": fit_correction(seen, scores, bank).factors(vectors, bank),
        "scenes_without_rule": fit_correction(seen, scores, bank, _Unled).factors(vectors, bank),
        "scenes_by_concepts_alone": shares @ bank.loadings,
    }
    says_little = bank.says_little(shares).tolist()
    return {name: SceneFigures.of(scenes, factors, says_little) for name, factors in forms.items()}


def margin_coverage(
    albums: Sequence[Matrix], scores: Matrix, bank: ConceptBank, heads: Sequence[PictureHead], count: int
) -> float:
    """How often a destination's score is within the margin of `count` of its photos, drawn at random."""
    random, covered = np.random.default_rng(0), []
    for album, true, head in zip(albums, scores, heads, strict=True):
        factors = head.factors(album, bank)
        for _ in range(20):
            drawn = random.permutation(factors)[:count]
            weights = np.full(len(drawn), 1 / len(drawn))
            covered.append(np.abs(weights @ drawn - true) <= margins(drawn, weights, head.doubt))
    return float(np.mean(covered))
