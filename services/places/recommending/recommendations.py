"""From a request to a page of places."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from pydantic import Field
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.paging import DEPTH, Page
from ...common.problems import Problem
from ...common.reviews import Quote
from ...common.schemas import Output
from ..catalogue import Place, fields_of
from ..cognition.neighbors import nearest_users, places_paired_by
from ..mirror.live import mirrored
from .history import known_places, new_to
from .ranking import Ranking, rank
from .reasons import explain
from .wishes import PlaceWish, Wish

HIGHLIGHTS = 3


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
        return _as_published(db, caller, wish)
    ranking = rank(db, caller, wish)
    picks, cursor = wish.unseen(ranking.order(wish.reach()), ranking.place_id)
    return Recommendations(
        items=list(_described(db, ranking, picks).values()), next=cursor, personal=ranking.personal
    )


def recommend_cities(db: Session, caller: Caller, wish: Wish) -> Cities:
    """Destinations out of any catalogue: the cities whose best places fit best."""
    ranking = rank(db, caller, wish)
    best: dict[str, list[int]] = defaultdict(list)
    for at in ranking.order(DEPTH):
        if city := ranking.city(at):
            best[city].append(at)
    scores = ranking.shown_scores().tolist()
    floor = min(scores, default=0)  # A city with fewer candidates has nothing better than this to add.
    means = {
        city: fmean([*(scores[at] for at in found), *[floor] * HIGHLIGHTS][:HIGHLIGHTS])
        for city, found in best.items()
    }
    page, cursor = wish.unseen(sorted(means, key=means.__getitem__, reverse=True), str)
    described = _described(db, ranking, [*best[city][:HIGHLIGHTS] for city in page])
    items = [
        City(
            city=places[0].city or places[0].name,
            country=places[0].country,
            score=round(means[city], 4),
            places=places,
        )
        for city in page
        if (places := [described[at] for at in best[city] if at in described])
    ]
    return Cities(items=items, next=cursor, personal=ranking.personal)


def _described(db: Session, ranking: Ranking, picks: Sequence[int]) -> dict[int, Recommendation]:
    ids, scores = {at: ranking.place_id(at) for at in picks}, ranking.shown_scores()
    fields = fields_of(db, list(ids.values()))
    places = {at: fields[ids[at]] for at in picks if ids[at] in fields}
    return {
        at: Recommendation(**place, score=round(float(scores[at]), 4), reasons=reasons)
        for (at, place), reasons in zip(places.items(), explain(ranking, places), strict=True)
    }


def _as_published(db: Session, caller: Caller, wish: PlaceWish) -> Recommendations:
    """The places that most of the user's nearest neighbours have paired, less those the user knows."""
    if not (user_id := wish.user_id(caller)):
        raise Problem(409, "method=paper needs `user`, someone who has paired places.")
    with mirrored(db) as mirror:
        neighbors = nearest_users(mirror, caller, user_id, wish.neighbors, "paper")
        votes = places_paired_by(mirror, dict.fromkeys(neighbors, 1))
        known = [*known_places(mirror, user_id), *mirror.places.slots(wish.liked)]
        new = new_to(mirror, user_id, known, wish.allowed(mirror, caller))
        counts = {mirror.places.ids[slot]: count for slot, count in zip(*votes, strict=True) if new[slot]}
    page, cursor = wish.unseen(sorted(counts, key=lambda place_id: (-counts[place_id], place_id)), str)
    fields = fields_of(db, page)
    items = [
        Recommendation(
            **fields[place_id],
            score=round(counts[place_id] / len(neighbors), 4),
            reasons=[f"Paired by {counts[place_id]:.0f} of your {len(neighbors)} nearest neighbours"],
        )
        for place_id in page
        if place_id in fields
    ]
    return Recommendations(items=items, next=cursor)
