"""From one cell's text to the fields that it gives. A reader's ValueError goes on from the field's name."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from ..common.countries import country_code
from .place_types import place_type

Values = dict[str, Any]

MAX_COUNT = 2**31 - 1
_UNKNOWN = {"n/a", "#n/a", "n.a.", "nan", "null", "none", "unknown", "\\n", "-", "--", "–", "—", "?"}
_DECIMAL = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,3})?"
# A count has no decimals, so a mark before three digits can only group thousands.
_COUNT = r"[1-9]\d{0,2}(?:[.,'’ ]\d{3}){1,2}|\d{1,9}"
_OUT_OF = r"(?:/|of|out of|de|sur|von|su|di)"
_NUMBER_SIGN = r"(?:#|n\.? ?[o°]\.?|nr\.?)"
_REVIEWS = r"(?:reviews?|ratings?|opinion(?:es|i)?|opinión|reseñas?|avis|bewertung(?:en)?|recension[ei])"

_RATING = re.compile(rf"({_DECIMAL})(?: ?{_OUT_OF} ?(5|10)(?:[.,]0)?)?(?: ?(?:[^\W\d]+|★))?")
_RANKING = re.compile(
    rf"({_NUMBER_SIGN})? ?({_COUNT})(?:st|nd|rd|th)?(?: ?{_OUT_OF} ?({_COUNT})(?: \D.*)?| in \D.*)?"
)


def is_unknown(field: str, text: str) -> bool:
    """Whether a cell only marks a missing value. "NA" is R's mark, and Namibia."""
    if field == "description" and re.fullmatch(r"(?i)no descri\w+( available)?\.?", text):
        return True
    return field != "name" and (text.lower() in _UNKNOWN or (text == "NA" and field != "country"))


def _plain(text: str) -> str:
    """Ordinary digits, spaces and minus signs, in lower case, without a scraper's **emphasis**."""
    text = unicodedata.normalize("NFKC", text[:300]).replace("\N{MINUS SIGN}", "-").replace("*", "")
    return " ".join(text.lower().split())


def _digits(count: str) -> int:
    return int(re.sub(r"\D", "", count))


def one_line(text: str) -> str:
    if len(text) > 300:
        raise ValueError("is longer than 300 characters")
    return " ".join(text.split())


def _city(text: str) -> str | None:
    """Without the postcode and comma that come along when it is cut from an address."""
    return re.sub(r"(?: \d{4,6})?[, ]*$", "", one_line(text)) or None


def _rating(text: str) -> float | None:
    if match := _RATING.fullmatch(_plain(text)):
        rating = float(match[1].replace(",", ".")) / (2 if match[2] == "10" else 1)
        if rating in (0, -1):  # What exports write for a place that nobody has rated.
            return None
        if 0 < rating <= 5:
            return rating
    raise ValueError(f'"{text[:80]}" is not between 0 and 5')


def count(text: str) -> int:
    number = re.sub(rf" ?{_REVIEWS}$", "", _plain(text).strip("()"))
    if match := re.fullmatch(rf"({_COUNT})(?:[.,]00?)?", number):
        return _digits(match[1])
    if re.fullmatch(r"\d+(?:[.,]\d+)?(?:e\+?\d\d?| ?k)", number):
        value = round(float(number.replace(",", ".").replace(" ", "").replace("k", "e3")), 3)
        if value.is_integer() and value <= MAX_COUNT:
            return int(value)
    raise ValueError(f'"{text[:80]}" is not a whole number')


def _ranking(text: str) -> Values:
    match = _RANKING.fullmatch(_plain(text))
    if not match:
        return {"ranking": count(text) or None}
    ranking, out_of = _digits(match[2]), _digits(match[3] or "0")
    if 0 < out_of < ranking:
        raise ValueError(f'"{text[:80]}" is beyond the end of its list')
    return {"ranking": ranking or None, "ranking_out_of": out_of or None}


def ranking_phrase(text: str) -> Values:
    """A ranking that needs no heading to be known for one, such as "#3 of 1,234 things to do"."""
    match = _RANKING.fullmatch(_plain(text)) if text[:1] in "#*Nn" else None
    if match and match[1] and match[3] and 0 < _digits(match[2]) <= _digits(match[3]):
        return _ranking(text)
    return {}


def _degrees(limit: int, positive: str, negative: str) -> Callable[[str], float]:
    form = re.compile(rf"({_DECIMAL}) ?°?(?: ?([{positive}{negative}]))?")

    def read(text: str) -> float:
        match = form.fullmatch(_plain(text))
        if not match or abs(degrees := float(match[1].replace(",", "."))) > limit:
            raise ValueError(f'"{text[:80]}" is not a number from -{limit} to {limit}')
        return -abs(degrees) if match[2] == negative else degrees

    return read


_READERS: dict[str, Callable[[str], Any]] = {
    "name": one_line,
    "type": place_type,
    "city": _city,
    "country": country_code,
    "description": str,
    "rating": _rating,
    "ranking_out_of": lambda text: count(text) or None,
    "review_count": count,
    "latitude": _degrees(90, "n", "s"),
    "longitude": _degrees(180, "e", "w"),
}


def read_cell(field: str, text: str) -> Values:
    values = _ranking(text) if field == "ranking" else {field: _READERS[field](text)}
    return {name: value for name, value in values.items() if value is not None}
