"""The labelled pictures and texts that heads are fitted and measured on."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from ..common.arrays import Encoded, Matrix
from ..common.factors import FACTORS, Factors, place_words
from ..common.problems import Invalid
from ..common.tables import Columns, read_table
from .encoder import ClipEncoder
from .fitting import FOLDS
from .heads import ConceptBank
from .pictures import read_pictures

LABELS = Path(__file__).with_name("labels")
LANGUAGES = ("fr", "es", "de", "tr", "ru", "zh", "ja", "ko")

Embed = Callable[[Sequence[str]], Encoded]
"""The multilingual sentence encoder."""


def _records(path: Path, *names: str) -> Iterator[dict[str, str]]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from error
    for row in read_table(path.name, content, Columns(dict.fromkeys(names, ()), required=names)).rows:
        if row.fault:
            raise Invalid(f"{path} line {row.line}: {row.fault}.")
        yield {name: row.fields.get(name, "") for name in names}


def _labels(file: str, key: str) -> dict[str, list[float]]:
    """A label is seven digits from 0 to 4, in the order of FACTORS."""
    return {
        row[key]: [int(digit) / 4 for digit in row["scores"]]
        for row in _records(LABELS / file, key, "scores")
    }


def concept_bank(encoder: ClipEncoder) -> ConceptBank:
    """The concepts that the text head learns too, with those added or relabelled for pictures."""
    loadings = _labels("concepts.csv", "concept") | _labels("picture_concepts.csv", "concept")
    vectors = encoder.texts([f"a photo of {name}." for name in loadings])
    return ConceptBank(list(loadings), vectors, np.array(list(loadings.values()), np.float32))


@dataclass(frozen=True)
class LabelledTexts:
    """English texts, with their factors and both encoders' vectors."""

    keys: list[str]
    """A place's id, or else the text itself."""
    texts: list[str]
    scores: Matrix
    clip: Matrix
    meanings: Matrix
    meaning_model: str

    def rows_of(self, keys: Iterable[str]) -> list[int]:
        return [self.keys.index(key) for key in keys]


def labelled_texts(
    encoder: ClipEncoder, embed: Embed, catalogues: Iterable[tuple[str, Path]]
) -> LabelledTexts:
    """Concepts, travellers' sentences, and the rows of each named catalogue file that have a label."""
    labelled = _labels("concepts.csv", "concept") | _labels("sentences.csv", "text")
    ids = {}
    for name, path in catalogues:
        labels = _labels(f"{name}.csv", "id")
        for row in _records(path, "id", "name", "type", "description"):
            if row["id"] in labels:
                words = place_words(row["name"], row["type"], row["description"])
                labelled[words], ids[words] = labels[row["id"]], row["id"]
    texts, scores = list(labelled), np.array(list(labelled.values()))
    keys, meanings = [ids.get(text, text) for text in texts], embed(texts)
    return LabelledTexts(keys, texts, scores, encoder.texts(texts), meanings.rows, meanings.model)


@dataclass(frozen=True)
class Translations:
    """Model-written translations of labelled texts drawn at random. They are for measuring only."""

    originals: list[str]
    """Keys of labelled texts."""
    texts: dict[str, list[str]]


def translations() -> Translations:
    rows = list(_records(LABELS / "translations.csv", "original", *LANGUAGES))
    return Translations(
        [row["original"] for row in rows],
        {language: [row[language] for row in rows] for language in LANGUAGES},
    )


@dataclass(frozen=True)
class Destination:
    scores: Factors
    photos: list[Path]

    def encode(self, encoder: ClipEncoder) -> Matrix:
        return encode_files(encoder, self.photos)


def encode_files(encoder: ClipEncoder, paths: Sequence[Path]) -> Matrix:
    return encoder.pictures(read_pictures([(str(path), io.BytesIO(path.read_bytes())) for path in paths]))


def scenes(table: Path) -> list[dict[str, str]]:
    """Photos by category, with the factors that may come top. They are for measuring only."""
    return list(_records(table, "file", "category", "factors"))


def destinations(folder: Path) -> list[Destination]:
    """Scores from `FOLDER.csv`, and each destination's photos from `FOLDER/<id>/`."""
    table = folder.with_name(f"{folder.name}.csv")
    found = []
    for row in _records(table, "id", *FACTORS):
        album = folder / row.pop("id")
        photos = sorted(path for path in album.glob("[!.]*") if path.is_file() and path.name != "Thumbs.db")
        if not photos:
            raise Invalid(f"{table} lists {album.name}, but there are no photos in {album}.")
        try:
            found.append(Destination(Factors.model_validate(row), photos))
        except ValidationError:
            raise Invalid(f"{table}: the scores of {album.name} must be numbers from 0 to 1.") from None
    if len(found) < 2 * FOLDS:
        raise Invalid(f"{table} lists {len(found)} destinations; cross-validation needs {2 * FOLDS} or more.")
    return found
