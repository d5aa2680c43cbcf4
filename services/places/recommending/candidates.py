"""Narrowing the catalogue, in Postgres, to the places that are worth scoring in full."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Float, Select, case, func, literal, null, select, union
from sqlalchemy.orm import Session

from ...common.arrays import Matrix, unit
from ...common.factors import FACTORS
from ...common.paging import DEPTH
from ..tables import PlaceRow, TallyRow
from .signals import USUAL_RATING, Facts, History
from .taste import FULL_STRENGTH, Taste

WORDS_WEIGHT = 0.6
CONCEPTS_WEIGHT = 0.25
SURE_CONCEPT = 0.5
NAME_ONLY = 0.85
"""What a score is worth when a bare name is all that it rests on."""
PER_LEAD = 400
"""How many candidates each lead from a history brings."""

_RATERS = func.coalesce(TallyRow.raters, 0)


def taste_fit(taste: Taste) -> ColumnElement[float]:
    """The cosine of the factors, marked down for a bland place, blended with concepts and meaning."""
    length = func.greatest(func.vector_norm(PlaceRow.factors), FULL_STRENGTH, type_=Float)
    score: ColumnElement[float] = -PlaceRow.factors.max_inner_product(taste.direction()) / length
    if taste.concepts:
        cosines = [func.coalesce(PlaceRow.concepts[name].as_float(), 0) for name in taste.concepts]
        shown = func.greatest(*(0.95**rank * cosine for rank, cosine in enumerate(cosines)), type_=Float)
        score = (1 - CONCEPTS_WEIGHT) * score + CONCEPTS_WEIGHT * func.least(
            shown / SURE_CONCEPT, 1, type_=Float
        )
    if taste.cues:
        # The closest cue keeps each of several interests alive; the gist outvotes one stray cue.
        cosines = [-PlaceRow.meaning.max_inner_product(cue.meaning) for cue in taste.cues]
        meaning = (
            func.greatest(*cosines, type_=Float) - PlaceRow.meaning.max_inner_product(taste.gist())
        ) / 2
        blend = (1 - WORDS_WEIGHT) * score + WORDS_WEIGHT * meaning
        score = case((PlaceRow.meaning_model == taste.meaning_model, blend), else_=score)
    return score * case((PlaceRow.description.is_(None), NAME_ONLY), else_=1.0)


def place_rows(db: Session, which: ColumnElement[bool], taste: Taste | None = None) -> Sequence[Any]:
    """What scoring needs of each place. Vectors come in pgvector's binary form, far quicker to read."""
    prior = func.coalesce(PlaceRow.rating, USUAL_RATING)
    query = select(
        *(
            PlaceRow.id,
            PlaceRow.source,
            PlaceRow.name,
            PlaceRow.name_key,
            PlaceRow.type,
            PlaceRow.city_key,
            PlaceRow.country,
        ),
        *(PlaceRow.review_count, PlaceRow.has_twin, PlaceRow.meaning_model),
        func.halfvec_send(PlaceRow.meaning).label("meaning"),
        func.vector_send(PlaceRow.factors).label("factors"),
        _RATERS.label("raters"),
        ((func.coalesce(TallyRow.total, 0) + 5 * prior) / (_RATERS + 5)).label("rating"),
        (PlaceRow.concepts if taste and taste.concepts else null()).label("concepts"),
        (taste_fit(taste) if taste else literal(0)).label("fit"),
    )
    return db.execute(query.outerjoin(TallyRow).where(which).order_by(PlaceRow.id)).all()


def _matrix(packed: Sequence[Any], kind: str) -> Matrix:
    header = 4 // np.dtype(kind).itemsize
    return np.frombuffer(b"".join(packed), kind).reshape(len(packed), -1)[:, header:].astype(np.float32)


def facts(rows: Sequence[Any], model: str, width: int) -> Facts:
    """The meanings of any other model than `model` are zero, and so are like nothing."""
    column: dict[str, list[Any]] = defaultdict(list)
    if rows:
        column.update(zip(rows[0]._fields, map(list, zip(*rows, strict=True)), strict=True))
    meanings = np.zeros((len(rows), width), np.float32)
    if ours := [at for at, made_by in enumerate(column["meaning_model"]) if made_by == model]:
        meanings[ours] = _matrix([column["meaning"][at] for at in ours], ">f2")
    return Facts(
        ids=column["id"],
        names=column["name"],
        name_keys=column["name_key"],
        cities=[row.city_key and f"{row.city_key}|{row.country}" for row in rows],
        meanings=meanings,
        factors=_matrix(column["factors"], ">f4") if rows else np.zeros((0, len(FACTORS))),
        raters=np.array(column["raters"], float),
        ratings=np.array(column["rating"], float),
        reviews=np.array(column["review_count"], float),
    )


def meaning_width(row: Any) -> int:
    return (len(row.meaning) - 4) // 2


def leads(
    taste: Taste, history: History, model: str, conditions: Sequence[ColumnElement[bool]]
) -> ColumnElement[bool]:
    """The best places by taste, or by popularity, and those that the history points to."""
    allowed = select(PlaceRow.id).where(*conditions)
    by_fame = (
        _RATERS.desc(),
        PlaceRow.review_count.desc().nulls_last(),
        func.vector_norm(PlaceRow.factors).desc(),
        PlaceRow.id,
    )
    popular = allowed.outerjoin(TallyRow).order_by(*by_fame)
    first = allowed.order_by(taste_fit(taste).desc(), PlaceRow.id) if taste.personal else popular
    # More than a list's depth, since twins from other sources drop out later.
    found: list[Select[str]] = [first.limit(DEPTH + 100)]
    if known := history.places.ids:
        visited = Counter(place_id for trip in history.trips for place_id in trip).most_common(
            len(known) + 2 * PER_LEAD
        )
        voted = [Counter(votes).most_common(PER_LEAD) for votes in (history.paired, history.like_minded)]
        found.append(
            allowed.where(
                PlaceRow.id.in_({place_id for counted in (visited, *voted) for place_id, _ in counted})
            )
        )
        cities = {city.partition("|")[0] for city in history.places.cities if city}
        found.append(popular.where(PlaceRow.city_key.in_(cities)).limit(PER_LEAD))
    if history.liked.any():
        gist = unit(history.places.meanings[history.liked].sum(axis=0))
        distance = case((PlaceRow.meaning_model == model, PlaceRow.meaning.max_inner_product(gist)))
        found.append(allowed.order_by(distance, PlaceRow.id).limit(PER_LEAD))
    return PlaceRow.id.in_(union(*found))
