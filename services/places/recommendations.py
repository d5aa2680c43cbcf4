"""Places that fit whatever is known of a traveller."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, TypeAdapter
from sqlalchemy import ColumnElement, Float, case, func, null, select
from sqlalchemy.orm import Session

from ..common.arrays import Matrix
from ..common.callers import Caller
from ..common.database import transaction
from ..common.factors import Concepts, Factors
from ..common.paging import Page, Paging, cursor_at
from ..common.problems import Problem
from ..common.schemas import Name, Sentence
from .catalogue import Filters, Place, find_place
from .encoding import encode_texts
from .profiles import find_profile
from .tables import PlaceRow
from .taste import FULL_STRENGTH, Cue, Taste
from .variety import varied_order

DEPTH = 1000
WORDS_WEIGHT = 0.6
CONCEPTS_WEIGHT = 0.25
SURE_CONCEPT = 0.5
NAME_ONLY = 0.85
"""What a score is worth when a bare name is all that it rests on."""
_POSITION = TypeAdapter(tuple[Annotated[int, Field(ge=0, le=DEPTH)], Annotated[int, Field(ge=0, lt=2**63)]])


class Wish(Filters, Paging):
    factors: Factors | None = None
    concepts: Concepts = Field([], description="What the traveller's pictures show, from their profile")
    text: Sentence | None = None
    liked: list[Name] = Field([], max_length=50, description="Ids of places")
    user: Name | None = Field(None, description="Their stored profile is used unless `factors` is given")
    exclude: list[Name] = Field([], max_length=10_000, description="Ids of places")
    method: Literal["default", "paper"] = "default"
    limit: int = Field(10, ge=1, le=200)


class Recommendation(Place):
    score: float = Field(
        description="From 0 to 1. A place much like one above it may come after a lower score."
    )
    reasons: list[str]


class Recommendations(Page[Recommendation]):
    personal: bool = Field(description="False when nothing is known of the traveller")


def recommend(caller: Caller, wish: Wish) -> Recommendations:
    if wish.method == "paper":
        raise Problem(409, "method=paper needs travellers' pairs of similar places, and there are none here.")
    taste = _taste(caller, wish)
    with transaction() as db:
        # Later pages leave out places added since the first, which would shift the order.
        start, newest = wish.position(_POSITION) or (0, db.scalar(select(func.max(PlaceRow.number))) or 0)
        conditions = [
            *wish.conditions(caller),
            PlaceRow.number <= newest,
            PlaceRow.id.not_in(wish.exclude + wish.liked),
        ]
        items, more = _page(db, taste, conditions, start, start + wish.limit)
    cursor = cursor_at((start + wish.limit, newest)) if more else None
    return Recommendations(
        items=items, next=cursor, personal=bool(taste.cues or taste.concepts) or bool(np.any(taste.factors))
    )


def _taste(caller: Caller, wish: Wish) -> Taste:
    factors, concepts = wish.factors, wish.concepts
    user_id = caller.user_id(wish.user) if wish.user else None
    with transaction() as db:
        if user_id and not factors and (profile := find_profile(db, user_id)):
            factors, concepts = profile.factors, concepts or profile.concepts()
        liked = [find_place(db, caller, place_id) for place_id in wish.liked]
        liked_cues = [
            (place.meaning_model, Cue(np.array(place.meaning), f"Like {place.name}, which you liked"))
            for place in liked
        ]
    profiles = [factors.scores()] if factors else []
    if liked:
        profiles.append(np.mean([place.factors for place in liked], axis=0))
    cues, model = [], liked[0].meaning_model if liked else ""
    if wish.text:
        [words] = encode_texts([wish.text], "interactive")
        profiles.append(words.factors)
        cues, model = [Cue(words.meaning, "Close to what you described")], words.meaning_model
    cues += [cue for made_by, cue in liked_cues if made_by == model]
    return Taste(np.mean(profiles, axis=0) if profiles else None, concepts, cues, model)


def _score(taste: Taste) -> ColumnElement[float]:
    """The cosine of the factors, marked down for a bland place, blended with the meaning."""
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


def _page(
    db: Session, taste: Taste, conditions: list[ColumnElement[bool]], start: int, end: int
) -> tuple[list[Recommendation], bool]:
    best = select(PlaceRow.id, _score(taste).label("score")).where(*conditions)
    pool = best.order_by(best.selected_columns.score.desc(), PlaceRow.id).limit(DEPTH).subquery()
    details = (
        PlaceRow.city_key,
        PlaceRow.name_key,
        PlaceRow.concepts if taste.concepts else null().label("concepts"),
        PlaceRow.meaning_model,
        func.halfvec_send(PlaceRow.meaning).label("meaning"),
    )
    query = (
        select(pool, *details)
        .join(PlaceRow, PlaceRow.id == pool.c.id)
        .order_by(pool.c.score.desc(), pool.c.id)
    )
    candidates = db.execute(query).all()
    if not candidates:
        return [], False
    model = taste.meaning_model or candidates[0].meaning_model
    meanings = _meanings(candidates, model)
    scores = np.array([row.score for row in candidates])
    cities, names = [row.city_key for row in candidates], [row.name_key for row in candidates]
    themes = [taste.theme(row.concepts or {}) for row in candidates]
    picks = varied_order(scores, meanings, cities, names, themes, end)[start:]
    rows = db.scalars(select(PlaceRow).where(PlaceRow.id.in_(candidates[pick].id for pick in picks)))
    places = {row.id: row for row in rows}
    items = [
        Recommendation(
            **dict(Place.model_validate(place)),
            score=round(np.clip(scores[pick], 0, 1), 4),
            reasons=taste.reasons(np.array(place.factors), place.concepts, meanings[pick]),
        )
        for pick in picks
        if (place := places.get(candidates[pick].id))
    ]
    return items, end < len(candidates)


def _meanings(candidates: Any, model: str) -> Matrix:
    """Rows from pgvector's binary form, far quicker to read than its text. Another model's are zero."""
    ours = {at: bytes(row.meaning)[4:] for at, row in enumerate(candidates) if row.meaning_model == model}
    vectors = (
        np.frombuffer(b"".join(ours.values()), ">f2").reshape(len(ours), -1) if ours else np.zeros((0, 1))
    )
    meanings = np.zeros((len(candidates), vectors.shape[1]), np.float32)
    meanings[list(ours)] = vectors
    return meanings
