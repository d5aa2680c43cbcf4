"""The routes for embeddings, and for choosing the encoder."""

from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from ...common.arrays import Encoded
from ...common.database import transaction
from ...common.jobs import Job, start_job
from ...common.problems import Invalid, Problem
from ...common.schemas import IdPath, Input, Name, Output
from ...common.stored_files import PART, put_part
from ...common.uploads import Upload
from ...common.versions import Version, add_version, find_version
from ...common.web import routes
from ..models import SENTENCE_ENCODER
from ..texts import Texts, in_parts
from .choice import review_encoder, title
from .files import FILES
from .sources import HUB_NAME

api = routes("Embeddings")
operator_api = routes("Review encoder", only="operator")


class EmbeddingRequest(Texts):
    encoder: Literal["review", "sentence"] = Field(
        "review", description="`sentence` is the one that matches places; it reads the first 128 tokens"
    )


class Embedding(Output):
    vector: list[float]


class Embeddings(Output):
    items: list[Embedding]
    model: str


class HubChoice(Input):
    name: str = Field(pattern=HUB_NAME, description="Its name on the Hugging Face hub")


class NewUpload(Input):
    name: Name = Field(min_length=1)


class FilePart(Input):
    name: str
    part: int = Field(0, ge=0, lt=1024)
    file: Upload

    @field_validator("name")
    @classmethod
    def _of_an_encoder(cls, name: str) -> str:
        if name not in FILES:
            raise ValueError(f"must be one of {', '.join(FILES)}")
        return name


@api.post("/text/embeddings", responses={200: Embeddings})
def embed_texts(body: EmbeddingRequest) -> Embeddings:
    """Turn texts into unit vectors"""
    if body.encoder == "sentence":
        model, parts = SENTENCE_ENCODER.name, in_parts("nlp.embed", body.texts)
    else:
        with transaction() as db:
            version = review_encoder(db)
        model, parts = title(version), in_parts("nlp.encode", body.texts, version.id)
    items = [
        Embedding(vector=vector)
        for part in parts
        for vector in np.round(Encoded.unpack(part).rows.astype(float), 6).tolist()
    ]
    return Embeddings(items=items, model=model)


@operator_api.post("/text/encoder", responses={202: Job})
def use_hub_encoder(body: HubChoice) -> tuple[Job, int]:
    """Download an encoder and re-embed the reviews with it; the old one serves until that is done"""
    return start_job("nlp.switch_encoder", {"hub": body.name}), 202


@operator_api.post("/text/encoder/uploads", responses={201: Version})
def begin_upload(body: NewUpload) -> tuple[Version, int]:
    """Register an encoder whose files will follow; `POST /models/{id}/serve` then switches to it"""
    with transaction() as db:
        return Version.model_validate(add_version(db, "encoder", {"name": body.name, "uploading": True})), 201


@operator_api.put("/text/encoder/uploads/<id>", responses={204: None})
def upload_part(path: IdPath, form: FilePart) -> tuple[str, int]:
    """Send a part of one of an encoder's files: 16 MB, or less for its last"""
    if len(content := form.file.read()) > PART:
        raise Invalid(f"A part holds at most {PART:,} bytes.")
    with transaction() as db:
        if not find_version(db, path.id, "encoder").details.get("uploading"):
            raise Problem(409, f"The files of {path.id} can no longer change.")
        put_part(db, path.id, form.name, form.part, content)
    return "", 204
