"""The routes for recommendations and predicted ratings."""

from pydantic import Field

from ...common.callers import caller
from ...common.database import transaction
from ...common.paging import Page
from ...common.problems import Problem
from ...common.schemas import Input, Method, Name, Output
from ...common.web import routes
from ..catalogue import visible_ids
from .predictions import predict, predict_as_published
from .recommendations import Cities, PlaceWish, Recommendations, Wish, recommend, recommend_cities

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
    with transaction() as db:
        return recommend(db, caller(), body)


@api.post("/recommendations/cities", responses={200: Cities})
def recommend_destinations(body: Wish) -> Cities:
    """Recommend cities, each with the places that make it fit"""
    with transaction() as db:
        return recommend_cities(db, caller(), body)


@api.post("/predictions", responses={200: PredictedRatings})
def predict_ratings(body: PredictionRequest) -> PredictedRatings:
    """Predict the ratings that a user would give"""
    user_id = caller().user_id(body.user)
    with transaction() as db:
        there = visible_ids(db, caller(), body.places)
        if missing := [place_id for place_id in body.places if place_id not in there]:
            raise Problem(404, f'There is no place "{missing[0]}".')
        if body.method == "paper":
            ratings = predict_as_published(db, caller(), user_id, body.places)
        else:
            ratings = predict(db, user_id, body.places)
    return PredictedRatings(
        items=[PredictedRating(place=place, rating=round(ratings[place], 3)) for place in body.places]
    )
