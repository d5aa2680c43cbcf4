"""Which language a review is in."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

OPENING = 400
SURE = 0.5
_LOOKALIKES = {"pcm", "zxx", "sco", "gcf", "gcr", "wa", "an", "ext", "lij", "vec", "la", "oc"}
"""Rare in reviews, and so like English, French, Spanish or Italian as to take from their share."""


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(sorted(set(identifier.nb_classes) - _LOOKALIKES))
    return identifier


def language_of(text: str) -> str | None:
    """Its ISO 639 code, or None where a few words leave it in doubt."""
    language, chance = _identifier().classify(text[:OPENING].lower())
    return str(language) if chance >= SURE else None
