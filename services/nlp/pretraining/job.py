"""The job that pretrains an encoder. What it starts from is settled once, so a resume finds the same."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import filterfalse
from typing import Any

from sqlalchemy import ColumnElement, func, select
from tokenizers import Tokenizer

from ...common.callers import SERVICE
from ...common.job_runner import Run
from ...common.problems import Invalid
from ...common.progress import JobProgress
from ...common.stored_files import get_file, put_file
from ...common.versions import VersionRow, add_version
from ..encoders.naming import named_encoder
from ..encoders.sources import folder_of
from ..reviews.scope import Scope
from ..tables import ReviewRow
from .corpus import is_held_out, read_documents
from .recipe import Recipe
from .vocabulary import learn_vocabulary
lazy from ...common.runtime import Runtime
lazy from ..encoders.backbone import read_tokenizer
lazy from .training import pretrain

PAGE = 5000


def train_encoder(run: Run) -> dict[str, Any]:
    db, job = run.db, run.job
    recipe = Recipe.model_validate(job.options["recipe"])
    if not (start := job.checkpoint):
        start = {"last_review": db.scalar(select(func.max(ReviewRow.number))) or 0}
        if recipe.checkpoint:
            version = named_encoder(db, recipe.checkpoint)
            start["encoder"] = {"id": version.id, "details": version.details}
        run.save(0, start)
    documents = _documents(run, start["last_review"])
    folder = folder_of(VersionRow(**start["encoder"])) if recipe.checkpoint else None
    tokenizer = read_tokenizer(folder) if folder else _own_tokenizer(run, documents, recipe.vocabulary)
    progress = JobProgress(run, 0.02, 0.99)
    files, figures = pretrain(documents, tokenizer, folder, recipe, Runtime.best(), progress)
    details = {"name": recipe.name, "pretraining": job.options["recipe"] | figures}
    run.hold()
    return {"model": add_version(db, "encoder", details, files).id, "name": recipe.name, **figures}


def _own_tokenizer(run: Run, documents: Callable[[], Iterable[str]], size: int) -> Tokenizer:
    if not (kept := get_file(run.db, run.job.id, "tokenizer.json")):
        kept = learn_vocabulary(filterfalse(is_held_out, documents()), size).encode()
        put_file(run.db, run.job.id, "tokenizer.json", kept)
        run.save(0.01, run.job.checkpoint or {})
    tokenizer: Tokenizer = Tokenizer.from_buffer(kept)
    tokenizer.encode_special_tokens = True
    return tokenizer


def _documents(run: Run, last_review: int) -> Callable[[], Iterable[str]]:
    """Stored reviews are read again on each start and never copied, so an erased one is gone here too."""
    options = run.job.options
    if (content := run.job.file) is not None:
        return partial(iter, read_documents(options["file"], content, options["column"]))
    wanted = [*Scope.model_validate(options["scope"]).conditions(SERVICE), ReviewRow.number <= last_review]
    if not run.db.scalar(select(ReviewRow.number).where(*wanted).limit(1)):
        raise Invalid("No stored review matches. Import some, widen the filters, or give a corpus file.")
    return partial(_reviews, run, wanted)


def _reviews(run: Run, wanted: list[ColumnElement[bool]]) -> Iterator[str]:
    ordered, after = select(ReviewRow).where(*wanted).order_by(ReviewRow.number).limit(PAGE), 0
    while page := run.db.scalars(ordered.where(ReviewRow.number > after)).all():
        yield from (review.words for review in page)
        after = page[-1].number
