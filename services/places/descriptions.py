"""The catalogue's words, for the topic board and the photo map."""

import numpy as np
from sqlalchemy import func, select

from ..common.callers import Caller
from ..common.catalogue import Area
from ..common.database import reading
from ..common.descriptions import Description, Descriptions, DescriptionsWanted, NamesWanted
from ..common.web import routes
from .catalogue import Filters
from .mirror.live import mirrored
from .tables import PlaceRow

internal_api = routes("Descriptions", only="service")
LONGEST = 1500
_VECTOR_HEADER = 4
_GOLDEN = (5**0.5 - 1) / 2
"""The fractions of its multiples scatter evenly."""


@internal_api.post("/descriptions")
def sample_descriptions(body: DescriptionsWanted) -> Descriptions:
    """A sample that is the same each time, of the places that the commonest encoder has read."""
    filters = Filters(**body.model_dump(include=set(Area.model_fields)))
    viewer = Caller(role="service", sources=body.source)
    with reading() as db:
        with mirrored(db) as mirror:
            places = mirror.places
            slots = np.flatnonzero(mirror.listed(filters, viewer) & places.described)
            commonest = np.bincount(places.meaning_model[slots], minlength=1).argmax()
            model, slots = (
                places.labels["meaning_model"].texts[commonest],
                slots[places.meaning_model[slots] == commonest],
            )
            sample = places.numbers[
                places.top(slots, places.numbers[slots] * _GOLDEN % 1, body.most)
            ].tolist()
        rows = db.execute(
            select(PlaceRow.id, func.left(PlaceRow.description, LONGEST), func.halfvec_send(PlaceRow.meaning))
            .where(PlaceRow.number.in_(sample), PlaceRow.meaning_model == model, PlaceRow.description != "")
            .order_by(PlaceRow.id)
        )
        items = [
            Description(id=id, text=text, vector=bytes(sent)[_VECTOR_HEADER:]) for id, text, sent in rows
        ]
    return Descriptions(items=items, total=len(slots), model=model)


@internal_api.post("/place-names")
def name_places(body: NamesWanted) -> dict[str, str]:
    with reading() as db:
        return dict(db.execute(select(PlaceRow.id, PlaceRow.name).where(PlaceRow.id.in_(body.places))).all())
