"""The routes that read the catalogue and take places out of it."""

from itertools import compress

from ..common.callers import caller
from ..common.catalogue import Area
from ..common.database import reading, transaction
from ..common.ids import SourceName
from ..common.jobs import Job, start_job
from ..common.paging import Paging
from ..common.place_pictures import Albums
from ..common.problems import Problem
from ..common.schemas import IdPath, Input
from ..common.web import routes
from .areas import Sources, list_sources
from .catalogue import Filters, Place, Places, find_place, read_place
from .mirror.live import mirrored
from .pictured import store_albums
from .removal import holds_source
from .searching import Search, search_places

api = routes("Places")
operator_api = routes("Catalogue", only="operator")
internal_api = routes("Places", only="service")


class SourcePath(Input):
    source: SourceName


@api.get("/places", responses={200: Places})
def get_places(query: Search) -> Places:
    """List places, or search them by name"""
    with reading() as db:
        return search_places(db, caller(), query)


@api.get("/places/<id>", responses={200: Place})
def get_place(path: IdPath) -> Place:
    """Get one place"""
    with reading() as db:
        return read_place(db, caller(), path.id)


@internal_api.post("/place-ids")
def list_place_ids(body: Area) -> dict[str, list[str]]:
    with reading() as db, mirrored(db) as mirror:
        places = mirror.places
        return {"ids": list(compress(places.ids, places.meeting(Filters(**dict(body)), caller()).tolist()))}


@internal_api.post("/albums")
def post_albums(body: Albums) -> dict[str, list[str]]:
    with transaction() as db:
        return {"gone": store_albums(db, body)}


@api.get("/sources", responses={200: Sources})
def get_sources(query: Paging) -> Sources:
    """List the catalogue's sources"""
    with reading() as db:
        return list_sources(db, caller(), query)


@operator_api.delete("/places/<id>", responses={202: Job})
def delete_place(path: IdPath) -> tuple[Job, int]:
    """Delete a place, with its ratings, pairs and reviews"""
    with transaction() as db:
        find_place(db, caller(), path.id)
    return start_job("places.remove_place", {"place": path.id}), 202


@operator_api.delete("/sources/<source>", responses={202: Job})
def remove_source(path: SourcePath) -> tuple[Job, int]:
    """Purge a source: its places, and the ratings, pairs and reviews that came from it"""
    with transaction() as db:
        if not holds_source(db, path.source):
            raise Problem(404, f'There is no source "{path.source}".')
    return start_job("places.remove_source", {"source": path.source}), 202
