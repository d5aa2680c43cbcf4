"""What the people who pair places like a user have chosen."""

from pydantic import Field
from sqlalchemy import select

from ...common.callers import caller
from ...common.database import transaction
from ...common.paging import Page, RankedPaging
from ...common.web import routes
from ..catalogue import Place, visible_to
from ..cognition.neighbors import nearest_users, places_paired_by
from ..marks import not_dismissed
from ..tables import PlaceRow
from ..twins import none_of
from ..users import UserPath
from .history import known_places
from .ranking import NEIGHBORS

api = routes("Like-minded users")


class ChosenPlace(Place):
    score: float = Field(description="The summed similarity of the neighbours who paired it")
    people: int = Field(description="How many of them did")


class ChosenPlaces(Page[ChosenPlace]):
    pass


@api.get("/users/<user>/neighbors/places", responses={200: ChosenPlaces})
def get_neighbors_places(path: UserPath, query: RankedPaging) -> ChosenPlaces:
    """List the places that a user's neighbours have paired, less those that the user knows or dismissed"""
    user_id = path.user_id()
    with transaction() as db:
        nearest = nearest_users(db, caller(), user_id, NEIGHBORS)
        alike = {user: similarity for user, similarity in nearest.items() if similarity > 0}
        scores, people = places_paired_by(db, alike), places_paired_by(db, dict.fromkeys(alike, 1))
        new = (none_of(list(known_places(db, user_id))), not_dismissed(user_id), *visible_to(caller()))
        found = db.scalars(select(PlaceRow).where(PlaceRow.id.in_(scores.keys() & people.keys()), *new))
        ranking = sorted(found, key=lambda place: (-scores[place.id], place.id))
        rows, cursor = query.unseen(ranking, lambda place: place.id)
        items = [
            ChosenPlace(
                **dict(Place.model_validate(row)), score=round(scores[row.id], 6), people=people[row.id]
            )
            for row in rows
        ]
    return ChosenPlaces(items=items, next=cursor)
