"""What the profiler holds about users, for the places service to export or purge."""

from sqlalchemy import exists, or_, select

from ..common.corrections import ProfilerData
from ..common.database import transaction
from ..common.schemas import IdPath
from ..common.web import routes
from .corrections.tables import CorrectionRow
from .study.records import Record, participants
from .study.tables import ParticipantRow

internal_api = routes("Users", only="service")


@internal_api.get("/users/<id>")
def export_user(path: IdPath) -> ProfilerData:
    with transaction() as db:
        rows = participants(db, ParticipantRow.user == path.id)
        return ProfilerData(
            correction=db.get(CorrectionRow, path.id),
            studies=[Record.model_validate(row).model_dump() for row in rows],
        )


@internal_api.get("/sources/<id>")
def holds_source(path: IdPath) -> dict[str, bool]:
    theirs = (
        exists().where(table.user.startswith(f"{path.id}:", autoescape=True))
        for table in (CorrectionRow, ParticipantRow)
    )
    with transaction() as db:
        return {"held": bool(db.scalar(select(or_(*theirs, exists().where(ParticipantRow.site == path.id)))))}
