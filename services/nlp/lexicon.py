"""The words of some forty languages, from wordfreq's lists."""

from functools import cache
from itertools import chain, islice

from wordfreq import available_languages, read_cBpack

STOP_WORDS = 200
"""How many of a language's commonest words say nothing about a subject."""


def languages() -> list[str]:
    """English comes first, so that it wins a tie."""
    return sorted(available_languages("small"), key=lambda language: (language != "en", language))


def commonest(language: str, count: int | None = None) -> list[str]:
    """Case-folded words that occur once in a million or more, commonest first."""
    # wordfreq's own look-ups would keep every language's whole list in memory.
    return list(islice(chain.from_iterable(read_cBpack(available_languages("small")[language])), count))


@cache
def stop_words(language: str) -> frozenset[str]:
    words = commonest(language, STOP_WORDS)
    return frozenset(words) | {*word.split("'") for word in words}
