"""The route that starts pretraining."""

from pydantic import Field

from ...common.database import transaction
from ...common.jobs import Job, start_job
from ...common.problems import Invalid
from ...common.schemas import Name
from ...common.uploads import Upload, file_name
from ...common.web import routes
from ..encoders.naming import registered
from ..reviews.scope import Scope
from .recipe import Recipe

operator_api = routes("Pretraining", only="operator")


class PretrainingForm(Recipe, Scope):
    file: Upload | None = Field(None, description="A table or a .txt file; without one, the stored reviews")
    column: Name = Field("", description="The heading of the table's text column")


@operator_api.post("/text/encoder/pretraining", responses={202: Job})
def pretrain_encoder(form: PretrainingForm) -> tuple[Job, int]:
    """Pretrain a BERT. It joins the register, and serves only after `POST /models/{id}/serve`"""
    scope = form.model_dump(include=set(Scope.model_fields), exclude_defaults=True)
    if form.file is not None and scope:
        raise Invalid(f"{', '.join(scope)}: filters choose among stored reviews, and cannot go with a file.")
    if form.checkpoint:
        with transaction() as db:
            registered(db, form.checkpoint)
    unused = {"size", "vocabulary"} if form.checkpoint else set()
    options = {"recipe": form.model_dump(include=set(Recipe.model_fields) - unused), "scope": scope}
    if form.file is None:
        return start_job("nlp.train_encoder", options), 202
    upload = {"file": file_name(form.file) or "The corpus", "column": form.column}
    return start_job("nlp.train_encoder", options | upload, form.file.read()), 202
