"""The profiler's part in erasing a user, deleting a place and purging a source."""

from sqlalchemy import delete

from ..common.database import transaction
from ..common.reviews import Forgetting
from ..common.web import routes
from .corrections.tables import CorrectionRow
from .gallery.tables import PictureRow
from .study.tables import ParticipantRow

internal_api = routes("Removal", only="service")


@internal_api.post("/forget")
def forget(body: Forgetting) -> tuple[str, int]:
    with transaction() as db:
        for table in (CorrectionRow, ParticipantRow):
            if body.user:
                db.execute(delete(table).where(table.user == body.user))
            if body.source:
                db.execute(delete(table).where(table.user.startswith(f"{body.source}:", autoescape=True)))
        if body.source:
            db.execute(delete(ParticipantRow).where(ParticipantRow.site == body.source))
            db.execute(delete(PictureRow).where(PictureRow.source == body.source))
        db.execute(delete(PictureRow).where(PictureRow.place.in_(body.places)))
    return "", 204
