"""How well texts in other languages are scored, beside the English that they translate."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..common.arrays import Matrix
from .examples import Embed, LabelledTexts, Translations
from .fitting import Accuracy, fit_bridge, fit_text_head, held_out
from .legibility import blend
from .profiler import Profiler


@dataclass(frozen=True)
class Fit:
    """Means over the seven factors."""

    mae: float
    spearman: float

    @classmethod
    def of(cls, predicted: Matrix, true: Matrix) -> Self:
        accuracy = Accuracy.of(predicted, true)
        return cls(float(accuracy.mae.mean()), float(accuracy.spearman.mean()))


@dataclass(frozen=True)
class LanguageFigures:
    served: Fit
    clip_alone: Fit
    description_mae: float
    sentence_mae: float
    taken_for_english: float
    concept_kept: float
    """How often the original's first concept is among a text's tags."""
    first_concept_cosine: float
    description_found: float
    sentence_found: float
    """How often the original is the nearest of all the labelled texts, by meaning."""


@dataclass(frozen=True)
class EnglishFigures:
    served: Fit
    clip_alone: Fit
    bridge_alone: Fit
    taken_for_english: float


def translation_accuracy(
    profiler: Profiler,
    embed: Embed,
    labelled: LabelledTexts,
    translations: Translations,
) -> dict[str, LanguageFigures]:
    """Figures by language, English first, from heads refitted without the texts that were translated."""
    originals = labelled.rows_of(translations.originals)
    rest = np.delete(np.arange(len(labelled.texts)), originals)
    head = fit_text_head(labelled.clip[rest], labelled.scores[rest])
    bridge = fit_bridge(labelled.meanings[rest], labelled.meaning_model, labelled.clip[rest])
    unseen = copy(profiler)
    unseen.heads = replace(profiler.heads, text=head, bridge=bridge)
    true, english = labelled.scores[originals], [labelled.texts[at] for at in originals]
    sentences = np.array(translations.originals) == np.array(english)
    first_concepts = [
        next(iter(tags), None) for tags in head.concepts(labelled.clip[originals], unseen.heads.bank)
    ]

    def measure(texts: list[str]) -> LanguageFigures:
        meanings = embed(texts)
        scored = unseen.score_texts(texts, meanings)
        factors, tags = np.array(scored["factors"]), scored["concepts"]
        errors = np.abs(factors - true)
        found = (meanings.rows @ labelled.meanings.T).argmax(axis=1) == originals
        kept = [first in names for first, names in zip(first_concepts, tags, strict=True) if first]
        return LanguageFigures(
            served=Fit.of(factors, true),
            clip_alone=Fit.of(head.factors(unseen.encoder.texts(texts)), true),
            description_mae=float(errors[~sentences].mean()),
            sentence_mae=float(errors[sentences].mean()),
            taken_for_english=float(np.mean(unseen.encoder.legibility.of(texts) == 1)),
            concept_kept=float(np.mean(kept)),
            first_concept_cosine=float(np.mean([max(names.values(), default=0) for names in tags])),
            description_found=float(found[~sentences].mean()),
            sentence_found=float(found[sentences].mean()),
        )

    return {language: measure(texts) for language, texts in ({"en": english} | translations.texts).items()}


def english_accuracy(profiler: Profiler, labelled: LabelledTexts) -> EnglishFigures:
    """Cross-validated on all the labelled texts, to show what mistaking some for foreign costs."""

    legibility = profiler.encoder.legibility.of(labelled.texts)

    def predict(train: Sequence[int], test: Sequence[int]) -> Matrix:
        head = fit_text_head(labelled.clip[train], labelled.scores[train])
        bridge = fit_bridge(labelled.meanings[train], labelled.meaning_model, labelled.clip[train])
        direct, bridged = labelled.clip[test], bridge.cross(labelled.meanings[test])
        readings = (blend(direct, bridged, legibility[test]), direct, bridged)
        return np.hstack([head.factors(vectors) for vectors in readings])

    served, direct, bridged = np.hsplit(held_out(len(labelled.texts), predict), 3)
    return EnglishFigures(
        served=Fit.of(served, labelled.scores),
        clip_alone=Fit.of(direct, labelled.scores),
        bridge_alone=Fit.of(bridged, labelled.scores),
        taken_for_english=float(np.mean(legibility == 1)),
    )
