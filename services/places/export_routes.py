"""The route that takes places out."""

from typing import Literal

from flask import Response
from sqlalchemy import select

from ..common.callers import caller
from ..common.database import transaction
from ..common.web import routes
from .catalogue import Filters, PlaceFields
from .export_files import as_csv, as_json_lines
from .tables import PlaceRow

operator_api = routes("Exports", only="operator")

_FORMATS = {"csv": ("text/csv", as_csv), "jsonl": ("application/x-ndjson", as_json_lines)}
_FILE = {
    "description": "The places, in the order in which they were added",
    "content": {media_type: {"schema": {"type": "string"}} for media_type, _ in _FORMATS.values()},
}


class Export(Filters):
    format: Literal["csv", "jsonl"] = "csv"


@operator_api.get("/exports/places", responses={200: _FILE})
def export_places(query: Export) -> Response:
    """Export places as CSV or JSON Lines"""
    wanted = select(*(getattr(PlaceRow, name) for name in PlaceFields.model_fields))
    with transaction() as db:
        rows = db.execute(wanted.where(*query.conditions(caller())).order_by(PlaceRow.number))
        places = [PlaceFields.model_validate(row) for row in rows]
    media_type, write = _FORMATS[query.format]
    disposition = f'attachment; filename="places.{query.format}"'
    return Response(write(places), mimetype=media_type, headers={"Content-Disposition": disposition})
