"""From a request to a page of places."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from pydantic import Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.factors import Concepts, Factors
from ...common.paging import DEPTH, Page, RankedPaging
from ...common.problems import Problem
from ...common.reviews import Quote
from ...common.schemas import Method, Name, Output, Sentence
from ..catalogue import Filters, Place, find_place
from ..cognition.neighbors import nearest_users, places_paired_by
from ..encoding import encode_texts
from ..marks import not_dismissed
from ..profiles import find_profile
from ..tables import PlaceRow
from ..twins import none_of
from .history import known_places
from .ranking import Ranking, rank
from .reasons import explain
from .taste import Cue, Taste

HIGHLIGHTS = 3


class Wish(Filters, RankedPaging):
    factors: Factors | None = None
    concepts: Concepts = Field([], description="What the traveller's pictures show, from their profile")
    text: Sentence | None = None
    liked: list[Name] = Field([], max_length=50, description="Ids of places")
    user: Name | None = Field(
        None, description="Brings in their ratings and pairs, and their profile unless `factors` is given"
    )
    exclude: list[Name] = Field([], max_length=10_000, description="Ids of places")
    quotes: bool = Field(False, description="Quote a review of each place that has some")
    limit: int = Field(10, ge=1, le=200)

    def user_id(self, caller: Caller) -> str | None:
        return caller.user_id(self.user) if self.user else None

    def allowed(self, caller: Caller) -> list[ColumnElement[bool]]:
        return [
            *self.conditions(caller),
            *([none_of(self.exclude)] if self.exclude else []),
            *([not_dismissed(user_id)] if (user_id := self.user_id(caller)) else []),
        ]


class PlaceWish(Wish):
    method: Method = "default"
    neighbors: int = Field(20, ge=1, le=200, description="How many neighbours `method=paper` consults")


class Recommendation(Place):
    score: float = Field(
        description="From 0 to 1. A place much like one above it may come after a lower score."
    )
    reasons: list[str]
    quote: Quote | None = Field(None, description="With `quotes`: a visitor on what most of them liked")


class Recommendations(Page[Recommendation]):
    personal: bool = Field(True, description="False when nothing is known of the traveller")


class City(Output):
    city: str
    country: str | None
    score: float = Field(description="The mean score of its three best places")
    places: list[Recommendation]


class Cities(Page[City]):
    personal: bool


def recommend(db: Session, caller: Caller, wish: PlaceWish) -> Recommendations:
    if wish.method == "paper":
        items, cursor = wish.unseen(_as_published(db, caller, wish), lambda place: place.id)
        return Recommendations(items=items, next=cursor)
    ranking, personal = _rank(db, caller, wish)
    if not ranking:
        return Recommendations(items=[], personal=personal)
    picks, cursor = wish.unseen(ranking.order(wish.reach()), ranking.candidates.ids.__getitem__)
    return Recommendations(items=_described(db, ranking, picks), next=cursor, personal=personal)


def recommend_cities(db: Session, caller: Caller, wish: Wish) -> Cities:
    """Destinations out of any catalogue: the cities whose best places fit best."""
    ranking, personal = _rank(db, caller, wish)
    if not ranking:
        return Cities(items=[], personal=personal)
    best: dict[str, list[int]] = defaultdict(list)
    for at in ranking.order(DEPTH):
        if city := ranking.candidates.cities[at]:
            best[city].append(at)
    scores = ranking.shown_scores()
    floor = scores.min()  # A city with fewer candidates has nothing better than this to add.

    def mean(city: str) -> float:
        return float(np.mean([*scores[best[city]], *[floor] * HIGHLIGHTS][:HIGHLIGHTS]))

    page, cursor = wish.unseen(sorted(best, key=mean, reverse=True), str)
    highlights = {city: _described(db, ranking, best[city][:HIGHLIGHTS]) for city in page}
    items = [
        City(
            city=places[0].city or places[0].name,
            country=places[0].country,
            score=round(mean(city), 4),
            places=places,
        )
        for city, places in highlights.items()
        if places
    ]
    return Cities(items=items, next=cursor, personal=personal)


def _rank(db: Session, caller: Caller, wish: Wish) -> tuple[Ranking | None, bool]:
    taste = _taste(db, caller, wish)
    ranking = rank(db, caller, taste, wish.user_id(caller), wish.allowed(caller), wish.liked)
    return ranking, taste.personal or bool(ranking and ranking.history.places.ids)


def _taste(db: Session, caller: Caller, wish: Wish) -> Taste:
    factors, concepts = wish.factors, wish.concepts
    if not factors and (user_id := wish.user_id(caller)) and (profile := find_profile(db, user_id)):
        factors, concepts = profile.factors, concepts or profile.concepts()
    liked = [find_place(db, caller, place_id) for place_id in wish.liked]
    profiles = [factors.scores()] if factors else []
    if liked:
        profiles.append(np.mean([place.factors for place in liked], axis=0))
    cues, model = [], liked[0].meaning_model if liked else ""
    if wish.text:
        [words] = encode_texts([wish.text], "interactive")
        profiles.append(words.factors)
        cues, model = [Cue(words.meaning, "Close to what you described")], words.meaning_model
    cues += [
        Cue(np.array(place.meaning), f"Like {place.name}, which you liked")
        for place in liked
        if place.meaning_model == model
    ]
    return Taste(
        np.mean(profiles, axis=0) if profiles else None,
        concepts,
        cues,
        model,
        profile_alone=bool(factors) and len(profiles) == 1,
    )


def _described(db: Session, ranking: Ranking, picks: Sequence[int]) -> list[Recommendation]:
    ids, scores = ranking.candidates.ids, ranking.shown_scores()
    rows = {
        row.id: row for row in db.scalars(select(PlaceRow).where(PlaceRow.id.in_(ids[at] for at in picks)))
    }
    places = {at: rows[ids[at]] for at in picks if ids[at] in rows}
    return [
        _recommendation(place, scores[at], reasons)
        for (at, place), reasons in zip(places.items(), explain(ranking, places), strict=True)
    ]


def _recommendation(place: PlaceRow, score: float, reasons: list[str]) -> Recommendation:
    return Recommendation(**dict(Place.model_validate(place)), score=round(score, 4), reasons=reasons)


def _as_published(db: Session, caller: Caller, wish: PlaceWish) -> list[Recommendation]:
    """The places that most of the user's nearest neighbours have paired, less those the user knows."""
    if not (user_id := wish.user_id(caller)):
        raise Problem(409, "method=paper needs `user`, someone who has paired places.")
    neighbors = nearest_users(db, caller, user_id, wish.neighbors, "paper")
    counts = places_paired_by(db, dict.fromkeys(neighbors, 1))
    new = (PlaceRow.id.in_(counts), none_of([*known_places(db, user_id), *wish.liked]))
    places = db.scalars(select(PlaceRow).where(*new, *wish.allowed(caller)))
    return [
        _recommendation(
            place,
            counts[place.id] / len(neighbors),
            [f"Paired by {counts[place.id]:.0f} of your {len(neighbors)} nearest neighbours"],
        )
        for place in sorted(places, key=lambda place: (-counts[place.id], place.id))[:DEPTH]
    ]
