"""The routes for look-alikes, pairs and neighbours."""

from pydantic import Field
from sqlalchemy import select

from ...common.callers import UserPath, caller
from ...common.database import reading, transaction
from ...common.paging import Page, Paging, RankedPaging, Serial
from ...common.problems import Invalid, Problem
from ...common.schemas import IdPath, Input, Method, Name, Output
from ...common.web import routes
from ..catalogue import find_place, visible_ids
from ..mirror.live import mirrored
from ..tables import PairRow
from .lookalikes import Likeness, Lookalikes, find_lookalikes
from .neighbors import nearest_users
from .network import Network, NetworkQuery, read_network
from .pairs import Cognition, Pair, cognition_of, record_pair, relearn, remove_pairs

api = routes("Similarity")


class Choice(Input):
    user: Name
    place: Name
    similar_place: Name
    shown: list[Name] = Field([], max_length=200, description="Ids of the suggestions that the user saw")
    changes: int = Field(0, ge=0, le=10_000, description="How often they asked for other suggestions")


class RecordedPair(Cognition):
    pair: Pair


class Pairs(Page[Pair]):
    pass


class PairPath(UserPath):
    id: Serial


class NeighborQuery(RankedPaging):
    method: Method = "default"
    limit: int = Field(10, ge=1, le=200)


class Neighbor(Output):
    user: str
    similarity: float = Field(description="From -1 to 1")


class Neighbors(Page[Neighbor]):
    pass


@api.get("/places/<id>/similar", responses={200: Lookalikes})
def get_similar_places(path: IdPath, query: Likeness) -> Lookalikes:
    """Find look-alikes of a place, by default of its type and in other countries"""
    with reading() as db:
        return find_lookalikes(db, caller(), path.id, query)


@api.post("/pairs", responses={200: RecordedPair})
def post_pair(body: Choice) -> RecordedPair:
    """Record that a user finds two places alike, and get their new alpha"""
    user_id = caller().user_id(body.user)
    if body.place == body.similar_place:
        raise Invalid("place and similar_place are the same place.")
    with transaction() as db:
        place, similar = (
            find_place(db, caller(), place_id, keep=True) for place_id in (body.place, body.similar_place)
        )
        there = visible_ids(db, caller(), body.shown)
        shown = [place_id for place_id in body.shown if place_id in there]
        pair = Pair.model_validate(record_pair(db, user_id, place, similar, shown, body.changes))
        relearn(db, [user_id])
        return RecordedPair(**dict(cognition_of(db, user_id)), pair=pair)


@api.get("/users/<user>/pairs", responses={200: Pairs})
def get_pairs(path: UserPath, query: Paging) -> Pairs:
    """List a user's pairs, newest first"""
    theirs = select(PairRow).where(PairRow.user_id == path.user_id())
    with transaction() as db:
        rows, cursor = query.newest(db, theirs, PairRow.id)
        return Pairs(items=[Pair.model_validate(row) for row in rows], next=cursor)


@api.delete("/users/<user>/pairs/<id>", responses={200: Cognition})
def undo_pair(path: PairPath) -> Cognition:
    """Undo a pair, and get the user's alpha without it"""
    with transaction() as db:
        if not remove_pairs(db, PairRow.id == path.id, PairRow.user_id == path.user_id()):
            raise Problem(404, f'User "{path.user}" has no pair {path.id}.')
        return cognition_of(db, path.user_id())


@api.get("/users/<user>/cognition", responses={200: Cognition})
def get_cognition(path: UserPath) -> Cognition:
    """Get a user's alpha and pattern"""
    with transaction() as db:
        return cognition_of(db, path.user_id())


@api.get("/users/<user>/neighbors", responses={200: Neighbors})
def get_neighbors(path: UserPath, query: NeighborQuery) -> Neighbors:
    """List the users who pair places most like this one"""
    with reading() as db, mirrored(db) as mirror:
        nearest = nearest_users(mirror, caller(), path.user_id(), query.reach(), query.method)
    page, cursor = query.unseen(nearest.items(), lambda neighbor: neighbor[0])
    items = [Neighbor(user=user, similarity=round(alike, 6)) for user, alike in page]
    return Neighbors(items=items, next=cursor)


@api.get("/network", responses={200: Network})
def get_network(query: NetworkQuery) -> Network:
    """Read places, cognition groups and users as one graph"""
    with reading() as db:
        return read_network(db, caller(), query)
