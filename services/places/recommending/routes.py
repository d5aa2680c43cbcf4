"""The routes for recommendations and predicted ratings."""

from contextlib import suppress

from pydantic import Field

from ...common.callers import caller
from ...common.database import reading
from ...common.paging import Page
from ...common.problems import Unavailable
from ...common.schemas import Input, Method, Name, Output
from ...common.web import routes
from ..reviews import find_quotes
from .predictions import predict, predict_as_published
from .recommendations import Cities, Recommendation, Recommendations, recommend, recommend_cities
from .wishes import PlaceWish, Wish

api = routes("Recommendations")


class PredictionRequest(Input):
    user: Name
    places: list[Name] = Field(min_length=1, max_length=1000)
    method: Method = "default"


class PredictedRating(Output):
    place: str
    rating: float


class PredictedRatings(Page[PredictedRating]):
    pass


@api.post("/recommendations", responses={200: Recommendations})
def recommend_places(body: PlaceWish) -> Recommendations:
    """Recommend places from any mix of factors, a sentence, liked places and a user's history"""
    with reading() as db:
        found = recommend(db, caller(), body)
    _quote(body, found.items)
    return found


@api.post("/recommendations/cities", responses={200: Cities})
def recommend_destinations(body: Wish) -> Cities:
    """Recommend cities, each with the places that make it fit"""
    with reading() as db:
        found = recommend_cities(db, caller(), body)
    _quote(body, [*city.places for city in found.items])
    return found


def _quote(wish: Wish, places: list[Recommendation]) -> None:
    if wish.quotes and places:
        with suppress(Unavailable):  # The places are worth having without.
            quotes = find_quotes(caller(), [place.id for place in places])
            for place in places:
                place.quote = quotes.get(place.id)


@api.post("/predictions", responses={200: PredictedRatings})
def predict_ratings(body: PredictionRequest) -> PredictedRatings:
    """Predict the ratings that a user would give"""
    method = predict_as_published if body.method == "paper" else predict
    with reading() as db:
        ratings = method(db, caller(), caller().user_id(body.user), body.places)
    return PredictedRatings(
        items=[PredictedRating(place=place, rating=round(ratings[place], 3)) for place in body.places]
    )
