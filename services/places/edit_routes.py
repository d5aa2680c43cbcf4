"""The routes that add and change one place."""

from ..common.database import transaction
from ..common.schemas import IdPath
from ..common.web import routes
from .catalogue import Place
from .editing import Changes, NewPlace, change_place, create_place

operator_api = routes("Editing", only="operator")


@operator_api.post("/places", responses={201: Place})
def add_place(body: NewPlace) -> tuple[Place, int]:
    """Add a place"""
    with transaction() as db:
        return create_place(db, body), 201


@operator_api.patch("/places/<id>", responses={200: Place})
def edit_place(path: IdPath, body: Changes) -> Place:
    """Change some of a place's fields"""
    with transaction() as db:
        return change_place(db, path.id, body)
