"""The routes for the register of models."""

from typing import Annotated

from flask import Response
from pydantic import AfterValidator, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from ..common.database import transaction
from ..common.jobs import Job, add_job, wake
from ..common.paging import Page, Paging
from ..common.problems import Problem
from ..common.schemas import IdPath, Input, Output, Storable
from ..common.stored_files import file_sizes, get_part
from ..common.versions import (
    SLOTS,
    Version,
    VersionRow,
    find_version,
    hold_slot,
    remove_version,
    serve,
    serving,
)
from ..common.web import routes

operator_api = routes("Models", only="operator")


def _known(slot: str) -> str:
    if slot not in SLOTS:
        raise ValueError(f"must be one of {', '.join(SLOTS)}")
    return slot


SlotName = Annotated[str, AfterValidator(_known)]


class VersionQuery(Paging):
    slot: SlotName | None = None


class Rollback(Input):
    slot: SlotName


class FilePath(IdPath):
    name: Storable


class PartQuery(Input):
    part: int = Field(0, ge=0, lt=2**20, description="Files come in parts of 16 MB")


class Versions(Page[Version]):
    pass


class VersionFiles(Version):
    files: dict[str, int] = Field(description="Sizes in bytes")


class Change(Output):
    model: str | None = Field(
        description="What serves, or will once the job is done; null is the shipped model"
    )
    job: Job | None = Field(description="Brings stored results up to date")


@operator_api.get("/models", responses={200: Versions})
def get_models(query: VersionQuery) -> Versions:
    """List the models trained or chosen here, newest first"""
    wanted = select(VersionRow).where(VersionRow.slot.in_([query.slot] if query.slot else SLOTS))
    with transaction() as db:
        rows, cursor = query.newest(db, wanted, VersionRow.number)
        return Versions(items=[Version.model_validate(row) for row in rows], next=cursor)


@operator_api.get("/models/<id>", responses={200: VersionFiles})
def get_model(path: IdPath) -> VersionFiles:
    """Get a model's scores and the sizes of its files"""
    with transaction() as db:
        version = Version.model_validate(find_version(db, path.id))
        return VersionFiles(**dict(version), files=file_sizes(db, path.id))


@operator_api.get(
    "/models/<id>/files/<name>",
    responses={200: {"description": "The bytes", "content": {"application/octet-stream": {}}}},
)
def get_model_file(path: FilePath, query: PartQuery) -> Response:
    """Download a part of one of a model's files"""
    with transaction() as db:
        content = get_part(db, find_version(db, path.id).id, path.name, query.part)
    if content is None:
        raise Problem(404, f'{path.id} has no part {query.part} of a file "{path.name}".')
    return Response(content, mimetype="application/octet-stream")


@operator_api.post("/models/<id>/serve", responses={200: Change})
def serve_model(path: IdPath) -> Change:
    """Serve a model, whatever its score"""
    with transaction() as db:
        version = find_version(db, path.id)
        change = _change(db, version.slot, version, rollback=False)
    wake(change.job)
    return change


@operator_api.post("/models/rollback", responses={200: Change})
def roll_back(body: Rollback) -> Change:
    """Go back to the model that served before"""
    with transaction() as db:
        hold_slot(db, body.slot)
        current = serving(db, body.slot)
        earlier = db.get(VersionRow, current.replaced) if current and current.replaced else None
        if not current or (SLOTS[body.slot].switch and not earlier):
            raise Problem(409, f"There is no earlier {body.slot} model to go back to.")
        change = _change(db, body.slot, earlier, rollback=True)
    wake(change.job)
    return change


@operator_api.delete("/models/<id>", responses={204: None})
def delete_model(path: IdPath) -> tuple[str, int]:
    """Delete a model that is not serving"""
    with transaction() as db:
        remove_version(db, find_version(db, path.id))
    return "", 204


def _change(db: Session, slot: str, version: VersionRow | None, rollback: bool) -> Change:
    model = version.id if version else None
    if switch := SLOTS[slot].switch:
        return Change(
            model=model, job=Job.model_validate(add_job(db, switch, {"model": model, "rollback": rollback}))
        )
    job = serve(db, slot, version, rollback)
    return Change(model=model, job=Job.model_validate(job) if job else None)
