"""The catalogue as arrays."""

from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json
from sqlalchemy import Text, case, cast, func, select

from ...common.arrays import Matrix, Vector
from ...common.callers import Caller
from ...common.factors import FACTORS
from ..catalogue import Filters, no_such_place
from ..cognition.similarity import PAPER_FEATURES, figures
from ..tables import PlaceRow
from .meanings import fixed_point, floating, rough_cosines, signs
from .slots import NO_SLOTS, Columns, Labels, Mask, Slots, Which, pick

CONCEPTS = 8
NAME_WORDS = 12
_LABELLED = ("source", "type", "country", "city_key", "meaning_model")
_PLAIN = "id number name name_key rating ranking ranking_out_of review_count latitude longitude"

PLACE_COLUMNS = select(
    *(getattr(PlaceRow, name) for name in (*_PLAIN.split(), *_LABELLED)),
    # A destination with no city is its own.
    case((PlaceRow.city_key.is_not(None), func.coalesce(PlaceRow.city, PlaceRow.name))).label("city"),
    func.hashtextextended(func.concat_ws("|", PlaceRow.name_key, PlaceRow.type, PlaceRow.city_key), 0).label(
        "namesake"
    ),
    cast(PlaceRow.concepts, Text).label("concepts"),
    func.coalesce(PlaceRow.description != "", False).label("described"),
    func.vector_send(PlaceRow.factors).label("factors"),
    func.halfvec_send(PlaceRow.meaning).label("meaning"),
)


def unpacked(sent: Sequence[Any], kind: str) -> Matrix:
    """Vectors in pgvector's binary form, which is far quicker to read. Short ones end in zeros."""
    size = max(map(len, sent))
    joined = b"".join(bytes(vector).ljust(size, b"\0") for vector in sent)
    header = 4 // np.dtype(kind).itemsize
    return np.frombuffer(joined, kind).reshape(len(sent), -1)[:, header:].astype(np.float32)


def parsed(texts: Sequence[str | None]) -> list[Any]:
    """JSON values, far quicker all at once than as the driver reads them."""
    values: list[Any] = from_json(f"[{','.join(text or 'null' for text in texts)}]")
    return values


def _padded(values: Sequence[Any], lengths: Sequence[int], width: int) -> NDArray[Any]:
    """Rows of these lengths from values that lie end to end, cut or filled with zeros to one width."""
    rows = np.zeros((len(lengths), max(width, *lengths)))
    rows[np.arange(rows.shape[1]) < np.array(lengths)[:, None]] = values
    return rows[:, :width]


class PlaceColumns(Columns):
    def __init__(self) -> None:
        super().__init__()
        self.labels = {name: Labels() for name in (*_LABELLED, "city", "concepts")}
        self.source, self.type, self.country, self.city_key, self.meaning_model, self.city = (
            self._column(name, np.int32) for name in (*_LABELLED, "city")
        )
        self.latitude, self.longitude, self.rating, self.review_count = (
            self._column(name, np.float64) for name in ("latitude", "longitude", "rating", "review_count")
        )
        self.names = self._column("names", np.dtypes.StringDType())
        self.name_hash = self._column("name_hash", np.uint32)
        self.name_words = self._column("name_words", np.uint32, NAME_WORDS)
        self.namesake = self._column("namesake", np.int64)
        """The same for places of one name, type and city."""
        self.described = self._column("described", bool)
        self.figures = self._column("figures", np.float32, len(PAPER_FEATURES), by_column=True)
        self.factors = self._column("factors", np.float32, len(FACTORS), by_column=True)
        self.strength = self._column("strength", np.float32)
        """The length of the factors."""
        self.concepts = self._column("concepts", np.int16, CONCEPTS)
        self.concept_cosines = self._column("concept_cosines", np.float32, CONCEPTS)
        self._meanings = self._column("_meanings", np.int16, 0)
        self._signs = self._column("_signs", np.uint64, 0, by_column=True)
        self._widths: dict[int, int] = {}
        self.raters, self.total = self._column("raters", np.int32), self._column("total", np.float64)
        """Our users' ratings, counted and summed."""
        self.paired = self._column("paired", np.int32)
        """How many pairs start from it."""
        self.fame = self._column("fame", np.float64)

    def store(self, rows: Sequence[Any]) -> Slots:
        """Rows of PLACE_COLUMNS, new or changed."""
        if not rows:
            return NO_SLOTS
        given = dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True))
        slots = self._admit(given["id"], given["number"])
        for name in (*_LABELLED, "city"):
            getattr(self, name)[slots] = self.labels[name].encode(given[name])
        for name in ("latitude", "longitude", "rating", "review_count", "described"):
            getattr(self, name)[slots] = np.array(given[name], float)
        self.namesake[slots] = given["namesake"]
        numbers = (np.array(given[name], float) for name in (*PAPER_FEATURES, "ranking_out_of"))
        self.figures[slots] = figures(*numbers)
        self.factors[slots] = factors = unpacked(given["factors"], ">f4")
        self.strength[slots] = np.linalg.norm(factors, axis=1)
        self._store_names(slots, given["name"], given["name_key"])
        self._store_concepts(slots, parsed(given["concepts"]))
        self._store_meanings(slots, given["meaning"])
        self.weigh_fame(slots)
        return slots

    def _store_names(self, slots: Slots, names: Sequence[str], keys: Sequence[str]) -> None:
        self.names[slots], self.name_hash[slots] = names, [crc32(key.encode()) for key in keys]
        words = [dict.fromkeys(key.encode().split()) for key in keys]
        hashes = [*map(crc32, name) for name in words]
        self.name_words[slots] = _padded(hashes, list(map(len, words)), NAME_WORDS)

    def _store_concepts(self, slots: Slots, concepts: Sequence[dict[str, float]]) -> None:
        codes = self.labels["concepts"].encode([*one for one in concepts])
        cosines, lengths = [*one.values() for one in concepts], list(map(len, concepts))
        self.concepts[slots] = _padded(codes, lengths, CONCEPTS)
        self.concept_cosines[slots] = _padded(cosines, lengths, CONCEPTS)

    def _store_meanings(self, slots: Slots, sent: Sequence[Any]) -> None:
        models, meanings = self.meaning_model[slots].tolist(), unpacked(sent, ">f2")
        self._widths |= {model: (len(vector) - 4) // 2 for model, vector in zip(models, sent, strict=True)}
        if meanings.shape[1] > self._meanings.shape[1]:
            self._meanings = self._column("_meanings", np.int16, meanings.shape[1])
            self._signs = self._column("_signs", np.uint64, signs(meanings[0]).size)
        meanings = np.pad(meanings, ((0, 0), (0, self._meanings.shape[1] - meanings.shape[1])))
        self._meanings[slots], self._signs[slots] = fixed_point(meanings), signs(meanings)

    def weigh_fame(self, slots: Slots) -> None:
        """One number that sorts by our raters, then by the source's reviews, then by strength."""
        reviews = np.nan_to_num(self.review_count[slots] + 1).clip(max=2**24 - 1)
        self.fame[slots] = self.raters[slots] * 2.0**26 + reviews * 4 + self.strength[slots]

    def find(self, caller: Caller, place_id: str) -> int:
        if not len(found := self.visible(caller, self.slots([place_id]))):
            raise no_such_place(place_id)
        return int(found[0])

    def visible(self, caller: Caller, slots: Slots) -> Slots:
        if caller.sources is None:
            return slots
        return slots[self.labels["source"].among(self.source[slots], caller.sources)]

    def meeting(self, filters: Filters, caller: Caller) -> Mask:
        mask: Mask = self.present.copy()
        for name, values in filters.choices(caller):
            mask &= self.labels[name].among(getattr(self, name), values)
        if circle := filters.circle():
            near = np.flatnonzero(mask & (np.abs(self.latitude - circle.latitude) <= circle.degrees()))
            mask[:] = False
            mask[near] = circle.holds(self.latitude[near], self.longitude[near], np)
        return mask

    def showing(self, concepts: Sequence[str], which: Which) -> Iterator[tuple[Slots, Vector]]:
        """For each concept, the positions among these places of those that show it, and their cosines."""
        if concepts:
            codes, cosines = pick(self.concepts, which), pick(self.concept_cosines, which).ravel()
            for name in concepts:
                found = np.flatnonzero(codes == self.labels["concepts"].code(name))
                yield found // CONCEPTS, cosines[found]

    def meanings(self, slots: Slots, model: int) -> Matrix:
        """Those of any other model are zero, and so are like nothing."""
        found = floating(self._meanings.take(slots, axis=0)[:, : self._widths.get(model, 0)])
        if len(self._widths) > 1:
            found[self.meaning_model[slots] != model] = 0
        return found

    def meaning(self, slot: int) -> Vector:
        found: Vector = self.meanings(np.array([slot]), self.meaning_model[slot])[0]
        return found

    def cosines(self, which: Which, meanings: Matrix, model: int, rough: bool = False) -> Matrix:
        """A row for each of these meanings, with NaN for the places that another model has read."""
        if model not in self._widths:
            return np.full((len(meanings), len(self.present[which])), np.nan, np.float32)
        if rough or isinstance(which, slice):
            rows = pick(self._signs, which)
            found = np.array([rough_cosines(rows, meaning) for meaning in meanings])
        else:
            found = meanings.astype(np.float32) @ self.meanings(which, model).T
        if len(self._widths) > 1:
            found[:, self.meaning_model[which] != model] = np.nan
        return found
