"""The labelled texts that the shipped model is fitted and measured on.

Each corpus is split by place, or by review where it names none, and a hash fixes the split.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from ...common.tables import Columns, read_table
from ..sentences import sentences
from .fitting import UNKNOWN, Example
from .scale import ASPECTS, LABELS, Aspect, class_of

Part = Literal["fit", "tune", "test"]
WRITTEN = Path(__file__).parents[1] / "labels"
FRENCH_PARTS: dict[str, Part] = {"4": "tune", "10": "test", "16": "test", "22": "test", "8": "test"}
"""There are only 13 French restaurants, too few to leave to a hash."""
_FILLER = re.compile(r"\b(no (negative|positive)|nothing|none|everything|n a|not (much|a lot))\b", re.I)
_CATEGORIES: dict[str, Aspect] = {
    "#PRICES": "value",
    "#CLEANLINESS": "cleanliness",
    "ROOM": "room",
    "FACILITIES": "facilities",
    "SERVICE": "service",
    "LOCATION": "location",
    "FOOD": "food",
    "DRINKS": "food",
    "AMBIENCE": "atmosphere",
    "HOTEL#DESIGN": "atmosphere",
}
_UNLABELLED: dict[Aspect, re.Pattern[str]] = {
    "noise": re.compile(r"nois|quiet|loud|sound|\bhear|\bthin\b|ear ?plug", re.I),
    "crowds": re.compile(r"crowd|queue|\blines?\b|packed|busy|\bwait", re.I),
    "sights": re.compile(r"\bviews?\b|scener", re.I),
}
"""The public sets have no category for these, so a sentence that may speak of one is left unknown."""


@dataclass(frozen=True)
class Labelled:
    corpus: str
    part: Part
    text: str
    example: Example
    place: str = ""
    language: str = "en"
    ratings: dict[str, str] = field(default_factory=dict)

    @property
    def label(self) -> int:
        return class_of(self.example.stars[0])


def _part(key: str, tune: int, test: int) -> Part:
    """`tune` and `test` are percentages."""
    lot = zlib.crc32(key.encode()) % 100
    return "tune" if lot < tune else "test" if lot < tune + test else "fit"


def _rows(path: Path, *fields: str) -> list[dict[str, str]]:
    table = read_table(path.name, path.read_bytes(), Columns(dict.fromkeys(fields, ()), fields))
    return [row.others | row.fields for row in table.rows if set(fields) <= row.fields.keys()]


def starred(folder: Path) -> Iterator[Labelled]:
    for name in ("hotels-train", "hotels-test", "restaurants-en", "restaurants-fr"):
        for row in _rows(folder / f"{name}.csv.gz", "place", "stars", "text"):
            place, text = row.pop("place"), row.pop("text")
            parts: dict[str, Part] = {
                "hotels-train": _part(place, 4, 0),
                "hotels-test": "test",
                "restaurants-en": _part(place, 10, 25),
                "restaurants-fr": FRENCH_PARTS.get(place, "fit"),
            }
            example = Example(sentences(text), [int(row["stars"])])
            corpus, language = ("hotels", "en") if name.startswith("hotels") else (name, name[-2:])
            yield Labelled(corpus, parts[name], text, example, place, language, row)


def halves(folder: Path) -> Iterator[Labelled]:
    """Answers to "what did you like?" and "what not?". Those that make sense only as answers are left out."""
    for row in _rows(folder / "booking-halves.csv.gz", "label", "text"):
        if len(row["text"].split()) >= 3 and not _FILLER.search(row["text"]):
            example = Example([row["text"]], (1, 2) if row["label"] == "negative" else (4, 5))
            yield Labelled("booking-halves", _part(row["text"], 0, 60), row["text"], example)


def aspects(folder: Path) -> Iterator[Labelled]:
    for name in ("aspects-hotels", "aspects-restaurants"):
        for review in ElementTree.parse(folder / f"{name}.xml").iter("Review"):
            found = list(review.iter("sentence"))
            # Some were saved after tokenising, with a space before each mark.
            texts = [re.sub(r" (?=[.,!?;:)]|n't|'s\b)", "", one.findtext("text", "")) for one in found]
            example = Example(texts, (), [_opinions(one) for one in found])
            yield Labelled(name, _part(review.attrib["rid"], 8, 20), " ".join(texts), example)


def _opinions(sentence: ElementTree.Element) -> dict[Aspect, int]:
    text = sentence.findtext("text", "")
    classes: dict[Aspect, set[int]] = {}
    for opinion in sentence.iter("Opinion"):
        polarity, category = opinion.attrib["polarity"].lower(), opinion.attrib["category"]
        if aspect := next((ours for theirs, ours in _CATEGORIES.items() if theirs in category), None):
            classes.setdefault(aspect, set()).add(LABELS.index(polarity) if polarity in LABELS else 1)
    unknown = {aspect: UNKNOWN for aspect, words in _UNLABELLED.items() if words.search(text)}
    return unknown | {aspect: min(given) if len(given) == 1 else 1 for aspect, given in classes.items()}


def written() -> Iterator[Labelled]:
    """Model-written reviews. Each sentence is followed by its opinions, as in `[room+ noise-]`."""
    for path in sorted(WRITTEN.glob("*.tsv")):
        for line in path.read_text("utf-8").splitlines()[1:]:
            language, stars, tagged = line.split("\t")
            found = re.findall(r"\s*(.*?)\s*\[([a-z+= -]*)\]", tagged)
            opinions = [
                {
                    aspect: "-=+".index(tag[-1])
                    for tag in tags.split()
                    for aspect in ASPECTS
                    if aspect == tag[:-1]
                }
                for _, tags in found
            ]
            texts = [text for text, _ in found]
            example = Example(texts, [int(stars)], opinions)
            corpus = f"written-{path.stem if language in ('en', 'und') else 'languages'}"
            yield Labelled(corpus, _part(tagged, 8, 22), " ".join(texts), example, language=language)


def narration() -> list[str]:
    """Model-written sentences that hold no opinion."""
    return (WRITTEN / "narration.txt").read_text("utf-8").splitlines()


def all_labelled(folder: Path) -> list[Labelled]:
    return [*starred(folder), *halves(folder), *aspects(folder), *written()]
