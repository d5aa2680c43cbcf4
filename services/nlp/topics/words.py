"""Counting texts' words in any language, and choosing those that describe a group of texts."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import regex
from scipy.special import rel_entr
from sklearn.feature_extraction import DictVectorizer

from ...common.arrays import Vector
from ...common.schemas import Method
from ..lexicon import commonest, languages, stop_words
from .results import Frequency

TOP_WORDS = 15
_LONGEST_WORD = 30
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_LETTERS = rf"[\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{M}}]--[{_UNSPACED}]]*"
_WORD = regex.compile(
    rf"{_LETTERS}(?:'t\b)?|[\p{{Katakana}}ー]+|\p{{Han}}+|\p{{Hiragana}}+|\p{{Extended_Pictographic}}",
    regex.V1,
)
_ASCII_WORD = regex.compile(r"[a-z]+(?:'t\b)?", regex.ASCII)
_HAN = regex.compile(r"\p{Han}+")
_NEVER_A_SUBJECT = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]|\p{Hiragana}+|\w+'t|ll|ve|re|st|nd|rd|th")


@cache
def _han_words() -> frozenset[str]:
    return frozenset(filter(_HAN.fullmatch, commonest("zh") + commonest("ja")))


def _cut_han(run: str) -> Iterator[str]:
    """Chinese and Japanese have no spaces, so take the longest known word at each point."""
    at = 0
    while at < len(run):
        word = next((run[at : at + n] for n in (4, 3, 2) if run[at : at + n] in _han_words()), run[at])
        at += len(word)
        yield word


def words_of(text: str) -> list[str]:
    if text.isascii():
        return list(_ASCII_WORD.findall(text.lower()))
    found = _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'"))
    return [word for run in found for word in (_cut_han(run) if _HAN.match(run) else [run])]


@dataclass(frozen=True)
class WordCounts:
    """Sparse matrices with a row for each text and a column for each word."""

    words: list[str]
    every: Any
    telling: Any
    """Without each text's stop words."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        counter = DictVectorizer(dtype=np.float32)
        every = counter.fit_transform(
            Counter(word for word in words_of(text) if len(word) <= _LONGEST_WORD) for text in texts
        )
        words: list[str] = counter.feature_names_
        folded = [word.casefold() for word in words]
        stops = np.array([[word in stop for word in folded] for stop in map(stop_words, languages())], bool)
        # A text is in the language whose stop words it uses most. The other texts settle a close call, or
        # "sea" on its own would be Spanish.
        hits = every.sign() @ stops.T.astype(np.float32)
        usual = np.bincount(hits.argmax(1), minlength=len(stops)) / len(texts)
        language = (hits + 2 * usual).argmax(1)
        stops |= np.array([bool(_NEVER_A_SUBJECT.fullmatch(word)) for word in words], bool)
        telling = every.copy()
        telling.data[stops[np.repeat(language, np.diff(every.indptr)), every.indices]] = 0
        telling.eliminate_zeros()
        return cls(words, every, telling)

    def describe(self, inside: Vector, copies: Vector, method: Method) -> list[Frequency]:
        """The words of a group. Of each text there are `copies` in all, and `inside` in the group."""
        counts = self.telling if (inside @ self.telling).any() else self.every
        in_topic, overall = inside @ counts, copies @ counts
        score = in_topic if method == "paper" else _keyness(counts.sign(), inside, copies)
        used = np.flatnonzero(in_topic)
        best = used[np.lexsort((-in_topic[used], -score[used].round(9)))][:TOP_WORDS]
        return [Frequency(word=self.words[at], in_topic=in_topic[at], overall=overall[at]) for at in best]


def _keyness(uses: Any, inside: Vector, copies: Vector) -> Vector:
    """Each word's part in the Kullback-Leibler divergence of the group's words from all the texts' words.

    A text votes once for each of its words, so one long review cannot name a topic.
    """
    here, everywhere = (votes / max(votes.sum(), 1) for votes in (inside @ uses, copies @ uses))
    keyness: Vector = rel_entr(here, everywhere)
    return keyness
