"""The routes for places, users and recommendations."""

from sqlalchemy import exists, select

from ..common.callers import caller
from ..common.database import transaction
from ..common.factors import Factors, Prediction
from ..common.ids import SourceName
from ..common.jobs import Job, start_job
from ..common.paging import Paging
from ..common.problems import Problem
from ..common.schemas import IdPath, Input, Name
from ..common.web import routes
from .catalogue import Place, Places, Search, Sources, find_place, list_sources, search_places
from .profiles import StoredProfile, find_profile, save_adjustment, save_prediction
from .recommendations import Recommendations, Wish, recommend
from .tables import PlaceRow

api = routes("Places")
operator_api = routes("Catalogue", only="operator")
internal_api = routes("Users", only="service")


class UserPath(Input):
    user: Name


class SourcePath(Input):
    source: SourceName


class Adjustment(Input):
    factors: Factors


@api.post("/recommendations", responses={200: Recommendations})
def recommend_places(body: Wish) -> Recommendations:
    """Recommend places from factors, a sentence, liked places or a user's profile"""
    return recommend(caller(), body)


@api.get("/places", responses={200: Places})
def get_places(query: Search) -> Places:
    """List places, or search them by name"""
    with transaction() as db:
        return search_places(db, caller(), query)


@api.get("/places/<id>", responses={200: Place})
def get_place(path: IdPath) -> Place:
    """Get one place"""
    with transaction() as db:
        return Place.model_validate(find_place(db, caller(), path.id))


@api.get("/sources", responses={200: Sources})
def get_sources(query: Paging) -> Sources:
    """List the catalogue's sources"""
    with transaction() as db:
        return list_sources(db, caller(), query)


@api.get("/users/<user>/profile", responses={200: StoredProfile})
def get_profile(path: UserPath) -> StoredProfile:
    """Get a user's profile"""
    with transaction() as db:
        if profile := find_profile(db, caller().user_id(path.user)):
            return profile
    raise Problem(404, f'User "{path.user}" has no profile.')


@api.put("/users/<user>/profile", responses={200: StoredProfile})
def adjust_profile(path: UserPath, body: Adjustment) -> StoredProfile:
    """Store the factors as the user adjusted them"""
    with transaction() as db:
        return save_adjustment(db, caller().user_id(path.user), body.factors)


@internal_api.put("/users/<user>/prediction")
def put_prediction(path: UserPath, body: Prediction) -> tuple[str, int]:
    with transaction() as db:
        save_prediction(db, path.user, body)
    return "", 204


@operator_api.delete("/sources/<source>", responses={202: Job})
def remove_source(path: SourcePath) -> tuple[Job, int]:
    """Remove a source and all its places"""
    with transaction() as db:
        if not db.scalar(select(exists().where(PlaceRow.source == path.source))):
            raise Problem(404, f'There is no source "{path.source}".')
    return start_job("places.remove_source", {"source": path.source}), 202
