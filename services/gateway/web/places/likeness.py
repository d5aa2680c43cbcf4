"""Why one place is like another, in a traveller's words. Each sentence states something that is so."""

import re
from typing import Any

from ....common.factors import TITLES

FEATURE_TITLES = {
    "meaning": "What it is",
    "factors": "The kind of trip",
    "rating": "How well it is rated",
    "ranking": "Its local rank",
    "review_count": "How well known it is",
}
_STRONG = 0.5
_CLOSE_MEANING = 0.45
_CLOSE = 0.85
_FILLER = re.compile(
    "about|above|across|after|along|also|among|around|behind|below|beside|between|built|every|first|from|have"
    "|including|inside|into|known|large|many|more|most|near|offers|only|other|outside|over|place|small|some"
    "|than|that|their|there|these|they|this|through|under|very|visitors|were|when|where|which|while|whose|with"
)


def _shared_words(first: Any, second: Any) -> list[str]:
    """The telling words that open both descriptions. Long texts share many by chance."""
    ours, theirs = (
        re.findall(r"[^\W\d_]{4,}", f"{place['name']} {place['description'] or ''}"[:300].lower())
        for place in (first, second)
    )
    shared = (word for word in dict.fromkeys(ours) if word in theirs)
    return [word for word in shared if word != first["type"] and not _FILLER.fullmatch(word)]


def likenesses(place: Any, lookalike: Any) -> list[str]:
    features = lookalike["features"]
    both = {name: min(place["factors"][name], lookalike["factors"][name]) for name in TITLES}
    shared = sorted((name for name in both if both[name] >= _STRONG), key=lambda name: -both[name])
    reasons = []
    if lookalike["shares"].get("pairs"):
        reasons.append("Travellers have paired the two")
    if words := _shared_words(place, lookalike)[:3]:
        reasons.append(f"Both are described with {', '.join(f'“{word}”' for word in words)}")
    elif features.get("meaning", 0) >= _CLOSE_MEANING:
        reasons.append("They are described in much the same way")
    if shared:
        reasons.append(f"Both are strong on {' and '.join(TITLES[name] for name in shared[:2])}")
    elif features.get("factors", 0) >= _CLOSE:
        reasons.append("They suit the same kind of traveller")
    if features.get("rating", 0) >= _CLOSE:
        reasons.append(f"They are rated alike, {place['rating']:.1f} and {lookalike['rating']:.1f}")
    if features.get("ranking", 0) >= _CLOSE:
        reasons.append("They rank about as high where they are")
    if features.get("review_count", 0) >= _CLOSE:
        reasons.append("They are about as well known")
    return reasons


def with_reasons(place: Any, lookalikes: list[Any], most: int | None = None) -> list[Any]:
    return [other | {"reasons": likenesses(place, other)[:most]} for other in lookalikes]
