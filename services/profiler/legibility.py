"""How well CLIP, which was trained on English, can read a text."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ..common.arrays import Matrix, Vector

OPENING = 300
"""The characters that are looked at: about as many as CLIP reads."""
VOCABULARY_WEIGHT = 4
"""The log odds that a text gains for English when CLIP knows all its words."""
NO_RIVALS = {"en", "pcm", "zxx"}
"""English itself, Nigerian Pidgin, which is written much like it, and "not a language"."""
FEWEST_KNOWN = 0.2
"""With a smaller share of known words, a foreign text is not worth CLIP's time."""


def blend(direct: Matrix | float, bridged: Matrix | float, legibility: Vector) -> Matrix:
    """A row for each text: what CLIP read, as far as it could read it, and the bridge's for the rest."""
    return legibility[:, None] * direct + (1 - legibility[:, None]) * bridged


class Legibility:
    """Letter sequences settle the language of a sentence, but take "hiking" or "a casino" for foreign.

    So words that CLIP has a token for count towards English. Those that are not English after all,
    such as "playa", were common enough in its training for it to make something of them.
    """

    def __init__(self, known_words: Iterable[str]) -> None:
        self._known = {word for word in known_words if word.isascii()}
        self._identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

    def of(self, texts: Sequence[str]) -> Vector:
        """1 for English; for any other language, half the share of its words that CLIP knows."""
        return np.array([self._of_opening(text[:OPENING]) for text in texts], np.float32)

    def _of_opening(self, text: str) -> float:
        words = re.findall(r"[^\W\d_]+", text.lower())
        if not words:
            return 1  # CLIP has tokens for emoji.
        chances = dict(self._identifier.rank(text))
        rival = max(chance for language, chance in chances.items() if language not in NO_RIVALS)
        known = sum(word in self._known for word in words) / len(words)
        if chances["en"] * np.exp(VOCABULARY_WEIGHT * known) >= rival:
            return 1
        return known / 2 if known >= FEWEST_KNOWN else 0
