"""The catalogue's words, for the topic board and the photo map."""

from sqlalchemy import func, select

from ..common.callers import Caller
from ..common.catalogue import Area
from ..common.database import transaction
from ..common.descriptions import Description, Descriptions, DescriptionsWanted, NamesWanted
from ..common.web import routes
from .catalogue import Filters
from .searching import hidden_twins
from .tables import PlaceRow

internal_api = routes("Descriptions", only="service")
LONGEST = 1500
_VECTOR_HEADER = 4


@internal_api.post("/descriptions")
def sample_descriptions(body: DescriptionsWanted) -> Descriptions:
    """A sample that is the same each time, of the places that the commonest encoder has read."""
    filters = Filters(**body.model_dump(include=set(Area.model_fields)))
    viewer = Caller(role="service", sources=body.source)
    with transaction() as db:
        shown = PlaceRow.number.not_in(hidden_twins(db, viewer, filters).tolist())
        wanted = [*filters.conditions(viewer), shown, PlaceRow.description != ""]
        models = select(PlaceRow.meaning_model, func.count()).where(*wanted).group_by(PlaceRow.meaning_model)
        model, total = db.execute(models.order_by(func.count().desc())).first() or ("", 0)
        sample = select(PlaceRow.id).where(*wanted, PlaceRow.meaning_model == model)
        rows = db.execute(
            select(PlaceRow.id, func.left(PlaceRow.description, LONGEST), func.halfvec_send(PlaceRow.meaning))
            .where(PlaceRow.id.in_(sample.order_by(func.md5(PlaceRow.id)).limit(body.most)))
            .order_by(PlaceRow.id)
        )
        items = [
            Description(id=id, text=text, vector=bytes(sent)[_VECTOR_HEADER:]) for id, text, sent in rows
        ]
    return Descriptions(items=items, total=total, model=model)


@internal_api.post("/place-names")
def name_places(body: NamesWanted) -> dict[str, str]:
    with transaction() as db:
        return dict(db.execute(select(PlaceRow.id, PlaceRow.name).where(PlaceRow.id.in_(body.places))).all())
