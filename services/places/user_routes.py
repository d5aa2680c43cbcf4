"""The routes for a user's own data."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

import numpy as np
from pydantic import Field
from sqlalchemy import select

from ..common.callers import SERVICE, UserPath, caller
from ..common.corrections import ProfilerData
from ..common.database import transaction
from ..common.factors import Factors, Prediction
from ..common.paging import Page
from ..common.peers import ask
from ..common.problems import Problem, Unavailable, answer
from ..common.reviews import NlpData
from ..common.schemas import Input, Name, Output
from ..common.web import routes
from .catalogue import find_place
from .cognition.pairs import Cognition, Pair, cognition_of
from .corrections import send_corrections, try_sending
from .marks import Mark, marks_of
from .profiles import StoredProfile, find_profile, save_adjustment, save_prediction
from .ratings import HIGHEST, LOWEST, remove_ratings, save_ratings
from .suggestions import Suggestion, suggestions_of
from .tables import PairRow, RatingRow, UnsentCorrectionRow, UserRow
from .users import PlacePaging, UserPlacePath

api = routes("Users")
internal_api = routes("Users", only="service")


class Adjustment(Input):
    factors: Factors


class Stars(Input):
    rating: float = Field(ge=LOWEST, le=HIGHEST, description="2 or less is a dislike")


class Rating(Output):
    place: str
    rating: float


class Ratings(Page[Rating]):
    pass


class LovedPlaces(Input):
    places: list[Name] = Field(min_length=1, max_length=50, description="Ids of places")


class Completeness(Input):
    partial: bool = Field(False, description="Leave out the services that are down, instead of answering 503")
    or_empty: bool = Field(False, description="Where nothing is stored, give an empty export instead of 404")


class Account(Output):
    name: str
    created_at: datetime


class UserData(ProfilerData, NlpData):
    user: str
    profile: StoredProfile | None
    cognition: Cognition
    ratings: list[Rating]
    pairs: list[Pair]
    marks: list[Mark]
    suggestions: list[Suggestion]
    account: Account | None = Field(None, description="Of a member of the pages. The gateway fills it in")
    missing: list[str] = Field(description="The services that `partial` left out")


@api.get("/users/<user>/profile", responses={200: StoredProfile})
def get_profile(path: UserPath) -> StoredProfile:
    """Get a user's profile"""
    with transaction() as db:
        if profile := find_profile(db, path.user_id()):
            return profile
    raise Problem(404, f'User "{path.user}" has no profile.')


@api.put("/users/<user>/profile", responses={200: StoredProfile})
def adjust_profile(path: UserPath, body: Adjustment) -> StoredProfile:
    """Store the factors as the user adjusted them"""
    with transaction() as db:
        profile = save_adjustment(db, path.user_id(), body.factors)
    try_sending(profile.user)
    return profile


@api.put("/users/<user>/profile/places", responses={200: StoredProfile})
def profile_from_places(path: UserPath, body: LovedPlaces) -> StoredProfile:
    """Make a user's profile the mean of some places that they love"""
    with transaction() as db:
        places = [find_place(db, caller(), place_id) for place_id in dict.fromkeys(body.places)]
        mean = Factors.of(np.mean([place.factors for place in places], axis=0))
        return save_prediction(db, path.user_id(), Prediction(factors=mean, model=places[0].factors_model))


@internal_api.put("/users/<user>/prediction")
def put_prediction(path: UserPath, body: Prediction) -> tuple[str, int]:
    with transaction() as db:
        save_prediction(db, path.user, body)
    return "", 204


@api.get("/users/<user>/ratings", responses={200: Ratings})
def get_ratings(path: UserPath, query: PlacePaging) -> Ratings:
    """List a user's ratings, newest first"""
    theirs = select(RatingRow).where(RatingRow.user_id == path.user_id(), *query.among(RatingRow.place_id))
    with transaction() as db:
        rows, cursor = query.newest(db, theirs, RatingRow.number)
        return Ratings(items=[Rating(place=row.place_id, rating=row.rating) for row in rows], next=cursor)


@api.put("/users/<user>/ratings/<place>", responses={200: Rating})
def put_rating(path: UserPlacePath, body: Stars) -> Rating:
    """Rate a place"""
    with transaction() as db:
        save_ratings(db, {(path.user_id(), find_place(db, caller(), path.place, keep=True).id): body.rating})
    return Rating(place=path.place, rating=body.rating)


@api.delete("/users/<user>/ratings/<place>", responses={204: None})
def delete_rating(path: UserPlacePath) -> tuple[str, int]:
    """Take a rating back"""
    with transaction() as db:
        if not remove_ratings(db, RatingRow.user_id == path.user_id(), RatingRow.place_id == path.place):
            raise Problem(404, f'User "{path.user}" has not rated "{path.place}".')
    return "", 204


@api.get("/users/<user>", responses={200: UserData})
def export_user(path: UserPath, query: Completeness) -> UserData:
    """Export everything that is stored about a user"""
    user_id = path.user_id()
    elsewhere: dict[str, Any] = {"reviews": [], "cluster_ratings": [], "missing": []}
    for service in ("profiler", "nlp"):
        try:
            elsewhere |= _held_by(service, user_id)
        except Unavailable:
            if not query.partial:
                raise
            elsewhere["missing"].append(service)
    with transaction() as db:
        known = db.get(UserRow, user_id) is not None or any(elsewhere.values())
        if not known and not query.or_empty:
            raise Problem(404, f'There is no user "{path.user}".')
        ratings = db.scalars(select(RatingRow).where(RatingRow.user_id == user_id).order_by(RatingRow.number))
        pairs = db.scalars(select(PairRow).where(PairRow.user_id == user_id).order_by(PairRow.id))
        return UserData(
            **elsewhere,
            user=user_id,
            profile=find_profile(db, user_id),
            cognition=cognition_of(db, user_id),
            ratings=[Rating(place=row.place_id, rating=row.rating) for row in ratings],
            pairs=[Pair.model_validate(row) for row in pairs],
            marks=marks_of(db, user_id),
            suggestions=suggestions_of(db, user_id),
        )


def _held_by(service: str, user_id: str) -> Any:
    if service == "profiler":
        with transaction() as db:
            send_corrections(db, UnsentCorrectionRow.user_id == user_id)
    return answer(ask(service, "GET", f"/internal/users/{quote(user_id)}", SERVICE))
