"""What the people who pair places like a user have chosen."""

import numpy as np
from pydantic import Field

from ...common.callers import UserPath, caller
from ...common.database import reading
from ...common.paging import Page, RankedPaging
from ...common.web import routes
from ..catalogue import Filters, Place, fields_of
from ..cognition.neighbors import places_paired_by
from ..mirror.live import mirrored
from .history import known_places, like_minded, new_to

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
    with reading() as db:
        with mirrored(db) as mirror:
            alike = like_minded(mirror, caller(), user_id)
            votes, people = places_paired_by(mirror, alike), places_paired_by(mirror, dict.fromkeys(alike, 1))
            new = new_to(
                mirror, user_id, known_places(mirror, user_id), mirror.places.meeting(Filters(), caller())
            )
            ids = {at: mirror.places.ids[votes.slots[at]] for at in np.flatnonzero(new[votes.slots])}
        page, cursor = query.unseen(sorted(ids, key=lambda at: (-votes.counts[at], ids[at])), ids.__getitem__)
        fields = fields_of(db, [ids[at] for at in page])
    items = [
        ChosenPlace(**fields[ids[at]], score=round(votes.counts[at], 6), people=people.counts[at])
        for at in page
        if ids[at] in fields
    ]
    return ChosenPlaces(items=items, next=cursor)
