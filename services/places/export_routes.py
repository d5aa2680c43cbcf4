"""The route that takes places out."""

from typing import Literal

from flask import Response
from sqlalchemy import select

from ..common.callers import caller
from ..common.database import transaction
from ..common.web import routes
from .catalogue import Filters, PlaceFields
from .export_files import as_csv, as_json_lines, attribute_columns
from .tables import PlaceRow

operator_api = routes("Exports", only="operator")

_MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson"}
_ROWS_AT_ONCE = 2000
_FILE = {
    "description": "The places, in the order in which they were added",
    "content": {media_type: {"schema": {"type": "string"}} for media_type in _MEDIA_TYPES.values()},
}


class Export(Filters):
    format: Literal["csv", "jsonl"] = "csv"


@operator_api.get("/exports/places", responses={200: _FILE})
def export_places(query: Export) -> Response:
    """Export places as CSV or JSON Lines"""
    wanted = select(*(getattr(PlaceRow, name) for name in PlaceFields.model_fields))
    wanted = wanted.where(*query.conditions(caller())).execution_options(yield_per=_ROWS_AT_ONCE)
    with transaction() as db:
        rows = db.execute(wanted.order_by(PlaceRow.number))
        places = (PlaceFields.model_validate(row._asdict()) for row in rows)
        if query.format == "csv":
            attributes = wanted.with_only_columns(PlaceRow.attributes).where(PlaceRow.attributes != {})
            content = as_csv(places, attribute_columns(db.scalars(attributes)))
        else:
            content = as_json_lines(places)
    disposition = f'attachment; filename="places.{query.format}"'
    return Response(
        content, mimetype=_MEDIA_TYPES[query.format], headers={"Content-Disposition": disposition}
    )
